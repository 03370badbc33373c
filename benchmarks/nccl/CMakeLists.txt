sb_benchmarks(gpu
  NAMES nccl_bw nccl_lat
  DESCRIPTORS collective.cpp nccl_bw.cpp
  RUN collective_kernels.cu communicator.cpp connection.cpp nccl_library.cpp nccl_bw_run.cpp)
