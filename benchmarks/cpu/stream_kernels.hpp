#pragma once

#include <cstddef>
#include <span>

namespace sb {

/// One of STREAM's four operations, as `output = a_factor * a + b_factor * b`.
struct StreamKernel {
  const char* name;
  int a_factor;
  int b_factor;
  /// The arrays start on a cache line and hold whole lines.
  void (*run)(const double* a, const double* b, std::span<double> output);

  int arrays_touched() const { return b_factor == 0 ? 2 : 3; }
};

inline constexpr std::size_t doubles_per_line = 8;

std::span<const StreamKernel> stream_kernels();

}  // namespace sb
