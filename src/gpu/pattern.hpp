#pragma once

#include <cstdint>

#include "gpu/tally.hpp"

// Bit patterns over any memory that the current GPU can reach. Addresses and sizes are multiples of 16.
namespace sb::gpu {

struct Pattern {
  enum class Kind {
    Random,    ///< `value` is the seed.
    Constant,  ///< `value` in every word.
    Address,   ///< Each word's own number, plus `value`.
    Walking,   ///< One bit, which moves on from word to word; `value` is where it starts.
  };

  Kind kind = Kind::Random;
  std::uint64_t value = 0;
  bool inverted = false;
};

void write_pattern(void* data, std::size_t bytes, const Pattern& pattern, cudaStream_t stream);
void check_pattern(const void* data, std::size_t bytes, const Pattern& pattern, Mismatches* tally,
                   cudaStream_t stream);
void check_number(const int* number, int expected, Mismatches* tally, cudaStream_t stream);
/// Compares `data` with `original`, bit for bit.
void check_same(const void* data, const void* original, std::size_t bytes, Mismatches* tally,
                cudaStream_t stream);

}  // namespace sb::gpu
