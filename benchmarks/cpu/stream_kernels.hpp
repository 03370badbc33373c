#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops over arrays that start on a cache line and hold whole lines.
namespace sb {

inline constexpr std::size_t words_per_line = 8;

/// One of STREAM's four operations, as `output = a_factor * a + b_factor * b`.
struct StreamKernel {
  const char* name;
  int a_factor;
  int b_factor;
  void (*run)(const double* a, const double* b, std::span<double> output);

  int arrays_touched() const { return b_factor == 0 ? 2 : 3; }
};

std::span<const StreamKernel> stream_kernels();

/// A ratio of reads to writes. Each output word gets one plus its words of the first `inputs` arrays.
struct TrafficMix {
  const char* name;
  int inputs;
  /// It is added to the output, which is therefore read too; or else it is stored past the caches.
  bool accumulates;
  void (*run)(const std::uint64_t* a, const std::uint64_t* b, std::span<std::uint64_t> output);

  /// Reads and writes, as the memory controller sees them.
  int transfers() const { return inputs + (accumulates ? 2 : 1); }
};

std::span<const TrafficMix> traffic_mixes();

std::uint64_t sum_of(std::span<const std::uint64_t> words);

}  // namespace sb
