#include "gpu/gate.hpp"

namespace sb::gpu {
namespace {

__global__ void wait_kernel(const volatile unsigned* openings, unsigned seen) {
  constexpr long long most_cycles = 10'000'000;
  const long long start = clock64();
  while (*openings == seen && clock64() - start < most_cycles) {
    __nanosleep(500);
  }
}

}  // namespace

Gate::Gate() {
  unsigned* openings = nullptr;
  check(cudaHostAlloc(&openings, sizeof *openings, cudaHostAllocPortable | cudaHostAllocMapped),
        "pinning host memory");
  openings_.reset(openings);
  *openings_ = 0;
}

void Gate::hold(cudaStream_t stream) const {
  wait_kernel<<<1, 1, 0, stream>>>(openings_.get(), *openings_);
}

void Gate::open() {
  __atomic_add_fetch(openings_.get(), 1, __ATOMIC_SEQ_CST);
}

}  // namespace sb::gpu
