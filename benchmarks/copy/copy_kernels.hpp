#pragma once

#include <cstdint>

#include "gpu/tally.hpp"

namespace sb {

/// `bytes` is a multiple of 16. Any number of blocks copies them all.
void enqueue_copy_kernel(void* to, const void* from, std::size_t bytes, int blocks, int threads,
                         cudaStream_t stream);

/// Two copies of `bytes` in one kernel, which share a link more evenly than two kernels do.
void enqueue_duplex_kernel(void* to, const void* from, void* back_to, const void* back_from,
                           std::size_t bytes, int blocks, cudaStream_t stream);

/// A ring of 128-byte lines in which each holds the number of the next.
struct PointerRing {
  static constexpr std::size_t line_bytes = 128;

  void* data = nullptr;
  std::uint32_t lines = 0;
};

void write_ring(const PointerRing& ring, cudaStream_t stream);
/// Goes `steps` on from the line in `*position` and leaves the last line there, in one thread of the
/// `block`th of `blocks` blocks, so that each SM can take its turn.
void enqueue_chase(const PointerRing& ring, std::uint32_t* position, int steps, int block, int blocks,
                   cudaStream_t stream);

}  // namespace sb
