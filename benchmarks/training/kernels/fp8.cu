#include "benchmarks/training/kernels/fp8.hpp"
#include "benchmarks/training/kernels/granules.cuh"

namespace sb::training {
namespace {

__global__ void largest_kernel(const void* values, std::size_t granules, Fp8Scale* scale) {
  float largest = 0;
  gpu::for_each_index(granules, [&](std::size_t at) {
    const Floats x = load<__half>(values, at);
    for_granule([&](int i) { largest = fmaxf(largest, fabsf(x[i])); });
  });
  largest = warp_maximum(largest);
  // Floats that are not negative have the order of their bits.
  if (threadIdx.x % warp_threads == 0 && largest > scale->largest) {
    atomicMax(reinterpret_cast<int*>(&scale->largest), __float_as_int(largest));
  }
}

struct alignas(granule) Bytes {
  std::array<std::uint8_t, granule> values;
};

/// Each thread turns a square of one granule each way. A warp has 4 by 8 of those.
constexpr unsigned squares_across = 8;

__global__ void quantise_kernel(const void* values, Fp8Matrix matrix) {
  const bool is_e4m3 = matrix.element == Element::E4m3;
  const float largest = matrix.scale->largest;
  const float factor = largest > 0 ? largest / (is_e4m3 ? 448.0F : 57344.0F) : 1;
  const std::size_t across = matrix.columns / granule;
  const std::size_t down = matrix.rows / granule;
  const std::size_t x = std::size_t{blockIdx.y} * blockDim.x + threadIdx.x;
  const std::size_t y = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (x >= across || y >= down) {
    return;
  }
  if (x + y == 0) {
    matrix.scale->factor = factor;
  }
  std::array<Packed<__half>, granule> square;
  for_granule([&](int i) { square[i] = fetch<__half>(values, (y * granule + i) * across + x); });
  const float multiplier = 1 / factor;
  std::array<Bytes, granule> turned;
  for_granule([&](int i) {
    const Floats row = unpack(square[i]);
    Bytes bytes;
    for_granule([&](int j) {
      bytes.values[j] = turned[j].values[i] =
          __nv_cvt_float_to_fp8(row[j] * multiplier, __NV_SATFINITE, is_e4m3 ? __NV_E4M3 : __NV_E5M2);
    });
    static_cast<Bytes*>(matrix.plain)[(y * granule + i) * across + x] = bytes;
  });
  if (matrix.transposed != nullptr) {
    for_granule(
        [&](int j) { static_cast<Bytes*>(matrix.transposed)[(x * granule + j) * down + y] = turned[j]; });
  }
}

}  // namespace

void enqueue_quantise(const Queue& queue, const void* values, const Fp8Matrix& matrix) {
  const std::size_t granules = matrix.rows * matrix.columns / granule;
  gpu::check(cudaMemsetAsync(matrix.scale, 0, sizeof(Fp8Scale), queue.stream), "clearing a scale");
  largest_kernel<<<resident_blocks_for(queue, granules), gpu::block_threads, 0, queue.stream>>>(
      values, granules, matrix.scale);
  const dim3 block(squares_across, gpu::block_threads / squares_across);
  const dim3 grid((matrix.rows / granule + block.y - 1) / block.y,
                  (matrix.columns / granule + block.x - 1) / block.x);
  quantise_kernel<<<grid, block, 0, queue.stream>>>(values, matrix);
}

}  // namespace sb::training
