#pragma once

#include "benchmarks/training/kernels/granules.cuh"

// For kernels over a matrix, in which a thread keeps one granule of the columns and walks down the rows. Sums
// down a column are taken in a fixed order, without atomics, so they come out the same every time.
namespace sb::training {

/// All blocks of a launch are resident at once, and take equal shares.
inline constexpr int blocks_per_sm = 3;

#define SB_COLUMN_KERNEL __global__ __launch_bounds__(gpu::block_threads, blocks_per_sm) void

struct Tiling {
  Tiling(const Queue& queue, std::int64_t row_count, std::int64_t channel_count)
      : rows(static_cast<int>(row_count)), columns(static_cast<int>(channel_count / granule)) {
    // More would outgrow partial_sum_bytes.
    constexpr unsigned most_blocks = 2048;
    unsigned lanes = warp_threads;
    while (columns % lanes != 0) {
      --lanes;
    }
    block = {lanes, gpu::block_threads / lanes};
    const unsigned blocks = std::min<unsigned>(blocks_per_sm * queue.sm_count, most_blocks);
    grid.x = columns / lanes;
    grid.y = std::clamp(blocks / grid.x, 1U, (rows + block.y - 1) / block.y);
  }

  __device__ std::size_t at(int row) const { return static_cast<std::size_t>(row) * columns + column(); }
  __device__ static int column() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

  int rows;
  /// In granules.
  int columns;
  dim3 grid;
  dim3 block;
};

/// A pass that goes against the one before it starts with what is still in the cache.
enum class Direction { Down, Up };

/// Calls `use(row, read(row))`. The reads of `Depth` rows are in flight before the first is used.
template <int Depth, Direction Way = Direction::Down, class Read, class Use>
__device__ void for_each_row(const Tiling& tiling, Read read, Use use) {
  const auto stride = static_cast<int>(gridDim.y * blockDim.y);
  const auto row = [&](int index) { return Way == Direction::Down ? index : tiling.rows - 1 - index; };
  auto index = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  for (; index + (Depth - 1) * stride < tiling.rows; index += Depth * stride) {
    std::array<decltype(read(0)), Depth> reads;
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      reads[i] = read(row(index + i * stride));
    }
#pragma unroll
    for (int i = 0; i < Depth; ++i) {
      use(row(index + i * stride), reads[i]);
    }
  }
  for (; Depth > 1 && index < tiling.rows; index += stride) {
    use(row(index), read(row(index)));
  }
}

template <class Action>
__device__ void for_each_row(const Tiling& tiling, Action action) {
  for_each_row<1>(tiling, [](int /*row*/) { return 0; }, [&](int row, int /*nothing*/) { action(row); });
}

/// Sums the threads' `sums` down the block, into partials[which][blockIdx.y][channel].
__device__ inline void store_partial_sums(const Tiling& tiling, const Floats& sums, void* partials,
                                          unsigned which = 0) {
  __shared__ std::array<std::array<float, gpu::block_threads>, granule> shared;
  __syncthreads();
  for_granule([&](int i) { shared[i][threadIdx.y * blockDim.x + threadIdx.x] = sums[i]; });
  __syncthreads();
  if (threadIdx.y < granule) {
    float total = 0;
    for (unsigned y = 0; y < blockDim.y; ++y) {
      total += shared[threadIdx.y][y * blockDim.x + threadIdx.x];
    }
    static_cast<float*>(
        partials)[tiling.at(static_cast<int>(which * gridDim.y + blockIdx.y)) * granule + threadIdx.y] =
        total;
  }
}

inline constexpr int finishing_rows = 32;

template <int Sums, class Finish>
__global__ void finish_sums_kernel(const float* partials, int slabs, Finish finish) {
  __shared__ std::array<std::array<Floats, finishing_rows>, Sums> shared;
  const std::size_t channels = std::size_t{gridDim.x} * granule;
  const std::size_t channel = std::size_t{blockIdx.x} * granule + threadIdx.x;
  std::array<float, Sums> sums{};
#pragma unroll 4
  for (auto slab = static_cast<int>(threadIdx.y); slab < slabs; slab += finishing_rows) {
    for (int which = 0; which < Sums; ++which) {
      sums[which] += partials[(which * slabs + slab) * channels + channel];
    }
  }
  for (int which = 0; which < Sums; ++which) {
    shared[which][threadIdx.y][threadIdx.x] = sums[which];
  }
  __syncthreads();
  if (threadIdx.y == 0) {
    for (int y = 1; y < finishing_rows; ++y) {
      for (int which = 0; which < Sums; ++which) {
        sums[which] += shared[which][y][threadIdx.x];
      }
    }
    finish(channel, sums);
  }
}

/// Adds up the partial sums in the scratch memory, and calls `finish(channel, sums)` for each channel.
template <int Sums, class Finish>
void finish_sums(const Queue& queue, const Tiling& tiling, Finish finish) {
  finish_sums_kernel<Sums><<<tiling.columns, dim3(granule, finishing_rows), 0, queue.stream>>>(
      static_cast<const float*>(queue.scratch), static_cast<int>(tiling.grid.y), finish);
}

template <class T>
struct StoreSum {
  void* sums;

  __device__ void operator()(std::size_t channel, const std::array<float, 1>& sum) const {
    static_cast<T*>(sums)[channel] = static_cast<T>(sum[0]);
  }
};

}  // namespace sb::training
