#include <array>
#include <cmath>

#include "benchmarks/distributed/elementwise_kernels.hpp"
#include "core/random.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

__host__ __device__ float apply(Function function, float value) {
  switch (function) {
    case Function::Square:
      return value * value;
    case Function::Relu:
      return fmaxf(value, 0);
    case Function::Sigmoid:
      return 1 / (1 + expf(-value));
    default:
      return tanhf(value);
  }
}

struct Input {
  __device__ int operator()(std::size_t index) const { return random_integer(0, index, 2); }
};

struct Output {
  std::array<float, 5> results;
  __device__ float operator()(std::size_t index) const { return results[Input{}(index) + 2]; }
};

__global__ void elementwise_kernel(Elementwise work) {
  gpu::with_type(work.element, work.input, [&](auto* input) {
    using Type = std::remove_pointer_t<decltype(input)>;
    gpu::for_each_index(work.count, [&](std::size_t index) {
      static_cast<Type*>(work.output)[index] =
          static_cast<Type>(apply(work.function, static_cast<float>(input[index])));
    });
  });
}

}  // namespace

void fill_input(const Elementwise& work, cudaStream_t stream) {
  gpu::fill_elements(work.element, work.input, work.count, Input{}, stream);
}

void enqueue_elementwise(const Elementwise& work, cudaStream_t stream) {
  constexpr std::size_t per_thread = 4;
  elementwise_kernel<<<gpu::blocks_for(work.count / per_thread), gpu::block_threads, 0, stream>>>(work);
}

void check_output(const Elementwise& work, gpu::Mismatches* tally, cudaStream_t stream) {
  Output expected{};
  for (int value = -2; value <= 2; ++value) {
    expected.results.at(value + 2) = apply(work.function, static_cast<float>(value));
  }
  // The CPU's and the GPU's exponentials may differ in the last place.
  const double tolerance = work.function == Function::Sigmoid || work.function == Function::Tanh ? 1e-6 : 0;
  gpu::check_elements(work.element, work.output, work.count, expected, tally, stream, tolerance);
}

}  // namespace sb
