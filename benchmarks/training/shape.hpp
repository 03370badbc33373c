#pragma once

#include <cstdint>

#include "core/rounding.hpp"

// The small terms that models and kernels share.
namespace sb::training {

/// Channels lie next to one another in memory. A sequence is a column: its positions are the height.
struct Shape {
  std::int64_t batch = 1;
  std::int64_t height = 1;
  std::int64_t width = 1;
  std::int64_t channels = 1;

  constexpr std::int64_t rows() const { return batch * height * width; }
  constexpr std::int64_t count() const { return rows() * channels; }
};

/// Kernels move this many elements at once, so channels and weights come in multiples of it.
inline constexpr int granule = 8;
/// Kernels count rows in 32 bits.
inline constexpr int most_rows = 1 << 30;
/// Token ids lie below this.
inline constexpr int token_range = 128;

struct Window {
  int size = 1;
  int stride = 1;
  int padding = 0;

  constexpr std::int64_t output_size(std::int64_t input) const {
    return (input - size + stride + padding + padding) / stride;
  }
};

enum class Function { Identity, Relu, Gelu, GeluTanh, Tanh };

enum class Optimiser { AdamW, Nesterov };

/// How a weight starts: evenly spread around a mean.
struct Distribution {
  float mean = 0;
  float deviation = 0;
};

}  // namespace sb::training
