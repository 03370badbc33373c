#include "benchmarks/copy/copy_kernels.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

constexpr std::uint32_t words_per_line = PointerRing::line_bytes / sizeof(std::uint32_t);

/// Each thread has several loads under way before its first store, which is what fills a slow link.
__global__ void copy_kernel(int4* __restrict__ to, const int4* __restrict__ from, std::size_t count) {
  constexpr int depth = 8;
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (; index + (depth - 1) * stride < count; index += depth * stride) {
    int4 words[depth];  // NOLINT(modernize-avoid-c-arrays): registers.
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      words[i] = from[index + i * stride];
    }
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      to[index + i * stride] = words[i];
    }
  }
  for (; index < count; index += stride) {
    to[index] = from[index];
  }
}

/// Each thread copies both ways, so that neither way can get ahead and end alone.
__global__ void duplex_kernel(int4* to, const int4* from, int4* back_to, const int4* back_from,
                              std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
       index += stride) {
    const int4 there = __ldcg(from + index);
    const int4 back = __ldcg(back_from + index);
    __stcg(back_to + index, back);
    __stcg(to + index, there);
  }
}

/// Where a thread has one word, the loop above would only cost registers.
__global__ void copy_once_kernel(int4* __restrict__ to, const int4* __restrict__ from, std::size_t count) {
  if (const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count) {
    to[index] = from[index];
  }
}

struct NextLine {
  std::uint32_t lines;
  __device__ int operator()(std::size_t word) const {
    return static_cast<int>((word / words_per_line + 1) % lines);
  }
};

__global__ void chase_kernel(const std::uint32_t* ring, std::uint32_t lines, std::uint32_t* position,
                             int steps, unsigned block) {
  if (blockIdx.x == block) {
    std::uint32_t line = *position;
    for (int step = 0; step < steps; ++step) {
      // Past the caches; and a corrupt number must not lead out of the ring.
      line = __ldcv(ring + std::size_t{min(line, lines - 1)} * words_per_line);
    }
    *position = line;
  }
}

}  // namespace

void enqueue_copy_kernel(void* to, const void* from, std::size_t bytes, int blocks, int threads,
                         cudaStream_t stream) {
  const std::size_t count = bytes / sizeof(int4);
  const auto kernel = static_cast<std::size_t>(blocks) * threads >= count ? copy_once_kernel : copy_kernel;
  kernel<<<blocks, threads, 0, stream>>>(static_cast<int4*>(to), static_cast<const int4*>(from), count);
}

void enqueue_duplex_kernel(void* to, const void* from, void* back_to, const void* back_from,
                           std::size_t bytes, int blocks, cudaStream_t stream) {
  constexpr int threads = 128;
  duplex_kernel<<<blocks, threads, 0, stream>>>(static_cast<int4*>(to), static_cast<const int4*>(from),
                                                static_cast<int4*>(back_to),
                                                static_cast<const int4*>(back_from), bytes / sizeof(int4));
}

void write_ring(const PointerRing& ring, cudaStream_t stream) {
  gpu::fill_elements(Element::I32, ring.data, std::size_t{ring.lines} * words_per_line, NextLine{ring.lines},
                     stream);
}

void enqueue_chase(const PointerRing& ring, std::uint32_t* position, int steps, int block, int blocks,
                   cudaStream_t stream) {
  chase_kernel<<<blocks, 1, 0, stream>>>(static_cast<const std::uint32_t*>(ring.data), ring.lines, position,
                                         steps, block);
}

}  // namespace sb
