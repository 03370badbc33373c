#include "benchmarks/cpu/stream_kernels.hpp"

#include <array>
#include <cstring>

#include "streaming_store.hpp"
#include "wide_vectors.hpp"

namespace sb {
namespace {

using Doubles [[gnu::vector_size(16)]] = double;
using Words [[gnu::vector_size(16)]] = std::uint64_t;
constexpr std::size_t lanes = 2;

template <class Vector>
Vector load(const void* address) {
  Vector values;
  std::memcpy(&values, address, sizeof values);
  return values;
}

/// Calls `step` with the index of each vector, a whole cache line at a time.
template <class Step>
void each_vector(std::size_t elements, Step step) {
  for (std::size_t line = 0; line < elements; line += words_per_line) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < words_per_line; lane += lanes) {
      step(line + lane);
    }
  }
}

template <int AFactor, int BFactor>
void combine(const double* a, const double* b, std::span<double> output) {
  each_vector(output.size(), [=](std::size_t i) {
    Doubles values = load<Doubles>(a + i) * double{AFactor};
    if constexpr (BFactor != 0) {
      values += load<Doubles>(b + i) * double{BFactor};
    }
    store_streaming(&output[i], values);
  });
  finish_streaming();
}

template <int AFactor, int BFactor>
constexpr StreamKernel kernel(const char* name) {
  return {name, AFactor, BFactor, combine<AFactor, BFactor>};
}

template <int Inputs, bool Accumulates>
void mix(const std::uint64_t* a, const std::uint64_t* b, std::span<std::uint64_t> output) {
  each_vector(output.size(), [=](std::size_t i) {
    Words values = {1, 1};
    if constexpr (Inputs >= 1) {
      values += load<Words>(a + i);
    }
    if constexpr (Inputs >= 2) {
      values += load<Words>(b + i);
    }
    if constexpr (Accumulates) {
      values += load<Words>(&output[i]);
      std::memcpy(&output[i], &values, sizeof values);
    } else {
      store_streaming(&output[i], values);
    }
  });
  finish_streaming();
}

template <int Inputs, bool Accumulates>
constexpr TrafficMix traffic(const char* name) {
  return {name, Inputs, Accumulates, mix<Inputs, Accumulates>};
}

/// With narrower loads, a core has too few lines under way to reach its bandwidth.
SB_WIDE_VECTORS std::uint64_t sum_of_lines(std::span<const std::uint64_t> words) {
  using HalfLine [[gnu::vector_size(32)]] = std::uint64_t;
  HalfLine first_halves{};
  HalfLine second_halves{};
  for (std::size_t line = 0; line < words.size(); line += words_per_line) {
    HalfLine half;
    std::memcpy(&half, &words[line], sizeof half);
    first_halves += half;
    std::memcpy(&half, &words[line + words_per_line / 2], sizeof half);
    second_halves += half;
  }
  const HalfLine sum = first_halves + second_halves;
  return sum[0] + sum[1] + sum[2] + sum[3];
}

}  // namespace

std::span<const StreamKernel> stream_kernels() {
  static constexpr std::array kernels = {kernel<1, 0>("copy"), kernel<3, 0>("scale"), kernel<1, 1>("add"),
                                         kernel<1, 3>("triad")};
  return kernels;
}

std::span<const TrafficMix> traffic_mixes() {
  static constexpr std::array mixes = {
      traffic<2, true>("3_1_reads-writes"), traffic<1, true>("2_1_reads-writes"),
      traffic<0, true>("1_1_reads-writes"), traffic<2, false>("stream-triad_like")};
  return mixes;
}

std::uint64_t sum_of(std::span<const std::uint64_t> words) {
  return sum_of_lines(words);
}

}  // namespace sb
