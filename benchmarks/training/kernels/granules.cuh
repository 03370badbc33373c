#pragma once

#include <array>

#include "benchmarks/training/kernels/queue.hpp"
#include "gpu/kernel_tools.cuh"

// Tensors are read and written a granule at a time, and computed on as floats. Indexes count granules.
namespace sb::training {

/// Bare words, so that nothing touches them, and waits for their load, before they are unpacked.
template <class T>
struct Packed {
  std::array<uint4, sizeof(T) * granule / sizeof(uint4)> words;
};

using Floats = std::array<float, granule>;

template <class Action>
__device__ void for_granule(Action action) {
#pragma unroll
  for (int i = 0; i < granule; ++i) {
    action(i);
  }
}

template <class T>
__device__ Packed<T> fetch(const void* data, std::size_t at) {
  return static_cast<const Packed<T>*>(data)[at];
}

/// Zeros where there is no tensor.
template <class T>
__device__ Packed<T> fetch_optional(const void* data, std::size_t at) {
  return data != nullptr ? fetch<T>(data, at) : Packed<T>{};
}

template <class T>
__device__ Floats unpack(const Packed<T>& packed) {
  std::array<T, granule> values;
  memcpy(static_cast<void*>(&values), &packed, sizeof packed);
  Floats floats;
  for_granule([&](int i) { floats[i] = static_cast<float>(values[i]); });
  return floats;
}

template <class T>
__device__ Floats load(const void* data, std::size_t at) {
  return unpack(fetch<T>(data, at));
}

template <class T>
__device__ void store(void* data, std::size_t at, const Floats& floats) {
  std::array<T, granule> values;
  for_granule([&](int i) { values[i] = static_cast<T>(floats[i]); });
  Packed<T> packed;
  memcpy(&packed, static_cast<const void*>(&values), sizeof packed);
  static_cast<Packed<T>*>(data)[at] = packed;
}

__device__ inline Floats plus(Floats sum, const Floats& more) {
  for_granule([&](int i) { sum[i] += more[i]; });
  return sum;
}

template <class T>
__device__ Floats load(const Gradient& gradient, std::size_t at) {
  return plus(load<T>(gradient.first, at), unpack(fetch_optional<T>(gradient.second, at)));
}

/// Sixteen random bits for each element of a granule.
class RandomBits {
 public:
  __device__ RandomBits(std::uint64_t seed, std::size_t at)
      : low_(random_word(seed, 2 * at)), high_(random_word(seed, 2 * at + 1)) {}

  __device__ unsigned operator[](int i) const { return ((i < 4 ? low_ : high_) >> (16 * (i % 4))) & 0xffff; }

 private:
  std::uint64_t low_;
  std::uint64_t high_;
};

/// What dropout multiplies an element by, given its sixteen random bits.
__device__ inline float dropout_factor(const Dropout& dropout, unsigned bits) {
  return bits >= static_cast<unsigned>(dropout.share * 0x1p16F) ? __fdividef(1, 1 - dropout.share) : 0;
}

inline constexpr int warp_threads = 32;

/// Blocks for a kernel whose warps each end in an atomic operation: no more than run at once.
inline unsigned resident_blocks_for(const Queue& queue, std::size_t count) {
  constexpr unsigned blocks_on_an_sm = 8;
  return std::min(gpu::blocks_for(count), blocks_on_an_sm * queue.sm_count);
}

template <class Number, class Combine>
__device__ Number across_warp(Number value, Combine combine) {
  for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  }
  return value;
}

template <class Number>
__device__ Number warp_sum(Number value) {
  return across_warp(value, [](Number a, Number b) { return a + b; });
}

__device__ inline float warp_maximum(float value) {
  return across_warp(value, [](float a, float b) { return fmaxf(a, b); });
}

/// Calls `launch` with a value of the element's type.
template <class Launch>
void with_element(Element element, Launch launch) {
  if (element == Element::F16) {
    launch(__half{});
  } else if (element == Element::Bf16) {
    launch(__nv_bfloat16{});
  } else {
    launch(float{});
  }
}

}  // namespace sb::training
