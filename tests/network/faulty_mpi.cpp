// Preloaded into an MPI job, this plants the fault that SB_TEST_FAULT names in rank 1.

#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace {

bool is_chosen(std::string_view fault) {
  return fault == std::getenv("SB_TEST_FAULT");
}

bool planted(std::string_view fault) {
  return is_chosen(fault) && std::string_view("1") == std::getenv("OMPI_COMM_WORLD_RANK");
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (planted("hang")) {
    pause();
  }
  return real<decltype(MPI_Isend)>("MPI_Isend")(buf, planted("short") ? count - 1 : count, datatype, dest,
                                                tag, comm, request);
}

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  const int status =
      real<decltype(MPI_Allreduce)>("MPI_Allreduce")(sendbuf, recvbuf, count, datatype, op, comm);
  if (sendbuf != MPI_IN_PLACE && planted("sum")) {
    *static_cast<double*>(recvbuf) += 1;
  }
  return status;
}

int MPI_Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm) {
  if (planted("crash")) {
    _exit(9);
  }
  return real<decltype(MPI_Alltoall)>("MPI_Alltoall")(sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                                      recvtype, comm);
}

/// Only the all-to-all congestor calls it, on whichever ranks it has.
int MPI_Sendrecv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void* recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
                 MPI_Status* status) {
  return real<decltype(MPI_Sendrecv)>("MPI_Sendrecv")(
      sendbuf, is_chosen("congestor") ? sendcount - 1 : sendcount, sendtype, dest, sendtag, recvbuf,
      recvcount, recvtype, source, recvtag, comm, status);
}
