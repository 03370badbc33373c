#include "benchmarks/launch/launch_kernels.hpp"

namespace sb {
namespace {

__global__ void empty_kernel() {}

__global__ void count_kernel(int* counter, bool first) {
  *counter = first ? 1 : *counter + 1;
}

}  // namespace

void launch_empty_kernel(cudaStream_t stream) {
  empty_kernel<<<1, 1, 0, stream>>>();
}

void launch_counting_kernels(int* counter, int launches) {
  for (int launch = 0; launch < launches; ++launch) {
    count_kernel<<<1, 1>>>(counter, launch == 0);
  }
}

}  // namespace sb
