#include "benchmarks/memory/gpu_stream_kernels.hpp"
#include "core/random.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

struct Combination {
  int a_factor;
  int b_factor;

  __device__ int operator()(std::size_t index) const {
    // Two inputs of 26 bits from one word, so that every result is a whole number that fits an int.
    const auto word = static_cast<std::int64_t>(random_word(0, index));
    return a_factor * static_cast<int>(word >> 38) + b_factor * (static_cast<int>(word) >> 6);
  }
};

template <bool ReadsB>
__global__ void stream_kernel(const double2* __restrict__ a, const double2* __restrict__ b,
                              double2* __restrict__ output, std::size_t pairs, double a_factor,
                              double b_factor) {
  if (const std::size_t pair = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; pair < pairs) {
    const double2 x = a[pair];
    const double2 y = ReadsB ? b[pair] : double2{};
    output[pair] = {a_factor * x.x + b_factor * y.x, a_factor * x.y + b_factor * y.y};
  }
}

}  // namespace

void fill_stream_inputs(const StreamArrays& arrays, cudaStream_t stream) {
  gpu::fill_elements(Element::F64, arrays.a, arrays.count, Combination{1, 0}, stream);
  gpu::fill_elements(Element::F64, arrays.b, arrays.count, Combination{0, 1}, stream);
}

void enqueue_stream(const StreamOperation& operation, const StreamArrays& arrays, int block_threads,
                    cudaStream_t stream) {
  const std::size_t pairs = arrays.count / 2;
  const auto kernel = operation.b_factor != 0 ? stream_kernel<true> : stream_kernel<false>;
  kernel<<<(pairs + block_threads - 1) / block_threads, block_threads, 0, stream>>>(
      reinterpret_cast<double2*>(arrays.a), reinterpret_cast<double2*>(arrays.b),
      reinterpret_cast<double2*>(arrays.output), pairs, operation.a_factor, operation.b_factor);
}

void check_stream_output(const StreamOperation& operation, const StreamArrays& arrays, gpu::Mismatches* tally,
                         cudaStream_t stream) {
  gpu::check_elements(Element::F64, arrays.output, arrays.count,
                      Combination{operation.a_factor, operation.b_factor}, tally, stream);
}

}  // namespace sb
