#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cstdint>

#include "core/element.hpp"
#include "gpu/tally.hpp"

// For kernels that fill inputs and check outputs. Data is whole numbers, so every check is exact.
namespace sb::gpu {

inline constexpr unsigned block_threads = 256;

/// Blocks for a kernel that goes through `count` items with `for_each_index`.
inline unsigned blocks_for(std::size_t count) {
  constexpr std::size_t most_blocks = 1 << 16;
  return std::clamp<std::size_t>((count + block_threads - 1) / block_threads, 1, most_blocks);
}

template <class Action>
__device__ void for_each_index(std::size_t count, Action action) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count;
       index += stride) {
    action(index);
  }
}

/// The first mismatch to be counted becomes the example.
__device__ inline void count_mismatch(Mismatches* tally, const Mismatches& example) {
  if (atomicAdd(&tally->count, 1) == 0) {
    tally->index = example.index;
    tally->found = example.found;
    tally->expected = example.expected;
    tally->found_bits = example.found_bits;
    tally->expected_bits = example.expected_bits;
  }
}

/// Calls `action` with `data` as a pointer to the format's own type. E2m1 has none.
template <class Action>
__device__ void with_type(Element element, void* data, Action action) {
  switch (element) {
    case Element::F64:
      return action(static_cast<double*>(data));
    case Element::F32:
      return action(static_cast<float*>(data));
    case Element::F16:
      return action(static_cast<__half*>(data));
    case Element::Bf16:
      return action(static_cast<__nv_bfloat16*>(data));
    case Element::E4m3:
      return action(static_cast<__nv_fp8_e4m3*>(data));
    case Element::E5m2:
      return action(static_cast<__nv_fp8_e5m2*>(data));
    case Element::I8:
      return action(static_cast<std::int8_t*>(data));
    case Element::I32:
      return action(static_cast<std::int32_t*>(data));
    case Element::I64:
      return action(static_cast<long long*>(data));
    case Element::E2m1:
      __trap();
  }
}

__device__ inline void store_element(Element element, void* data, std::size_t index, int value) {
  with_type(element, data,
            [&](auto* typed) { typed[index] = static_cast<std::remove_pointer_t<decltype(typed)>>(value); });
}

/// Counts a mismatch unless the element is within `tolerance` of `value`, rounded to its format.
template <class Number>
__device__ void check_element(Element element, void* data, std::size_t index, Number value, Mismatches* tally,
                              double tolerance = 0) {
  with_type(element, data, [&](auto* typed) {
    using Type = std::remove_pointer_t<decltype(typed)>;
    using Wide = std::conditional_t<sizeof(Type) <= 2, float, double>;
    const auto found = static_cast<Wide>(typed[index]);
    const auto expected = static_cast<Wide>(static_cast<Type>(value));
    if (found != expected && !(fabs(found - expected) <= tolerance)) {
      count_mismatch(tally, {1, index, found, expected});
    }
  });
}

/// `ValueAt` gives the whole number at an index.
template <class ValueAt>
__global__ void fill_elements_kernel(Element element, void* data, std::size_t count, ValueAt value_at) {
  for_each_index(count, [&](std::size_t index) { store_element(element, data, index, value_at(index)); });
}

template <class ValueAt>
__global__ void check_elements_kernel(Element element, void* data, std::size_t count, ValueAt value_at,
                                      double tolerance, Mismatches* tally) {
  for_each_index(count, [&](std::size_t index) {
    check_element(element, data, index, value_at(index), tally, tolerance);
  });
}

template <class ValueAt>
void fill_elements(Element element, void* data, std::size_t count, ValueAt value_at, cudaStream_t stream) {
  fill_elements_kernel<<<blocks_for(count), block_threads, 0, stream>>>(element, data, count, value_at);
}

template <class ValueAt>
void check_elements(Element element, void* data, std::size_t count, ValueAt value_at, Mismatches* tally,
                    cudaStream_t stream, double tolerance = 0) {
  check_elements_kernel<<<blocks_for(count), block_threads, 0, stream>>>(element, data, count, value_at,
                                                                         tolerance, tally);
}

}  // namespace sb::gpu
