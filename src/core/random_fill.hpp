#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/random.hpp"

namespace sb {

/// Fills `words` with the random sequence `seed`, from its word `first` on.
inline void fill_random(std::span<std::uint64_t> words, std::uint64_t seed, std::uint64_t first = 0) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] = random_word(seed, first + i);
  }
}

/// Where `words` first differs from what `fill_random` gives.
inline std::optional<std::size_t> first_wrong_word(std::span<const std::uint64_t> words, std::uint64_t seed) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != random_word(seed, i)) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace sb
