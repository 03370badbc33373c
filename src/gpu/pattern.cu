#include "core/random.hpp"
#include "gpu/kernel_tools.cuh"
#include "gpu/pattern.hpp"

namespace sb::gpu {
namespace {

/// The widest access of one thread.
struct alignas(16) Words {
  std::uint64_t low;
  std::uint64_t high;
};

__device__ Words words_at(const Pattern& pattern, std::size_t pair) {
  const std::uint64_t index = 2 * pair;
  Words words{pattern.value, pattern.value};
  if (pattern.kind == Pattern::Kind::Random) {
    // One hash for both words keeps the kernels at the memory's speed.
    const std::uint64_t word = random_word(pattern.value, pair);
    words = {word, word * 0x9e3779b97f4a7c15 + pair};
  } else if (pattern.kind == Pattern::Kind::Address) {
    words = {pattern.value + index, pattern.value + index + 1};
  } else if (pattern.kind == Pattern::Kind::Walking) {
    words = {1ULL << ((pattern.value + index) % 64), 1ULL << ((pattern.value + index + 1) % 64)};
  }
  return pattern.inverted ? Words{~words.low, ~words.high} : words;
}

__device__ void compare(const Words found, const Words expected, std::size_t pair, Mismatches* tally) {
  if (found.low != expected.low) {
    count_mismatch(tally, {1, pair * sizeof(Words), 0, 0, found.low, expected.low});
  }
  if (found.high != expected.high) {
    count_mismatch(tally, {1, pair * sizeof(Words) + sizeof found.low, 0, 0, found.high, expected.high});
  }
}

__global__ void write_kernel(Words* data, std::size_t pairs, Pattern pattern) {
  for_each_index(pairs, [&](std::size_t pair) { data[pair] = words_at(pattern, pair); });
}

__global__ void check_kernel(const Words* __restrict__ data, std::size_t pairs, Pattern pattern,
                             Mismatches* tally) {
  for_each_index(pairs, [&](std::size_t pair) { compare(data[pair], words_at(pattern, pair), pair, tally); });
}

__global__ void same_kernel(const Words* __restrict__ data, const Words* __restrict__ original,
                            std::size_t pairs, Mismatches* tally) {
  for_each_index(pairs, [&](std::size_t pair) { compare(data[pair], original[pair], pair, tally); });
}

__global__ void number_kernel(const int* number, int expected, Mismatches* tally) {
  if (*number != expected) {
    count_mismatch(tally, {1, 0, static_cast<double>(*number), static_cast<double>(expected)});
  }
}

}  // namespace

void check_number(const int* number, int expected, Mismatches* tally, cudaStream_t stream) {
  number_kernel<<<1, 1, 0, stream>>>(number, expected, tally);
}

void write_pattern(void* data, std::size_t bytes, const Pattern& pattern, cudaStream_t stream) {
  const std::size_t pairs = bytes / sizeof(Words);
  write_kernel<<<blocks_for(pairs), block_threads, 0, stream>>>(static_cast<Words*>(data), pairs, pattern);
}

void check_pattern(const void* data, std::size_t bytes, const Pattern& pattern, Mismatches* tally,
                   cudaStream_t stream) {
  const std::size_t pairs = bytes / sizeof(Words);
  check_kernel<<<blocks_for(pairs), block_threads, 0, stream>>>(static_cast<const Words*>(data), pairs,
                                                                pattern, tally);
}

void check_same(const void* data, const void* original, std::size_t bytes, Mismatches* tally,
                cudaStream_t stream) {
  const std::size_t pairs = bytes / sizeof(Words);
  same_kernel<<<blocks_for(pairs), block_threads, 0, stream>>>(
      static_cast<const Words*>(data), static_cast<const Words*>(original), pairs, tally);
}

}  // namespace sb::gpu
