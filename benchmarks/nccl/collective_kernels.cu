#include "benchmarks/nccl/collective_kernels.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

struct Sent {
  Collective collective;
  int rank;
  __device__ int operator()(std::size_t index) const { return collective.sent(rank, index); }
};

struct Expected {
  Collective collective;
  int rank;
  __device__ int operator()(std::size_t index) const { return collective.expected(rank, index); }
};

}  // namespace

void fill_sent(const Collective& collective, int rank, void* data, cudaStream_t stream) {
  gpu::fill_elements(collective.element, data, collective.send_count(), Sent{collective, rank}, stream);
}

void check_received(const Collective& collective, int rank, void* data, gpu::Mismatches* tally,
                    cudaStream_t stream) {
  gpu::check_elements(collective.element, data, collective.receive_count(rank), Expected{collective, rank},
                      tally, stream);
}

}  // namespace sb
