#pragma once

#include <cstdint>

namespace sb {

/// Word `index` of the random sequence `seed` (SplitMix64). Any word can be had on its own, on the CPU or in
/// a kernel, so an output is checked without a stored copy of the input.
constexpr std::uint64_t random_word(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t word = seed * 0xd1342543de82ef95 + (index + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// An integer from `-bound` to `bound`.
constexpr int random_integer(std::uint64_t seed, std::uint64_t index, int bound) {
  return static_cast<int>(((random_word(seed, index) >> 32) * (2 * bound + 1)) >> 32) - bound;
}

}  // namespace sb
