#include "benchmarks/cpu/stream_kernels.hpp"

#include <array>
#include <cstring>

#include "streaming_store.hpp"

namespace sb {
namespace {

Doubles load(const double* address) {
  Doubles values;
  std::memcpy(&values, address, sizeof values);
  return values;
}

template <int AFactor, int BFactor>
void combine(const double* a, const double* b, std::span<double> output) {
  for (std::size_t i = 0; i < output.size(); i += sizeof(Doubles) / sizeof(double)) {
    Doubles values = load(a + i) * double{AFactor};
    if constexpr (BFactor != 0) {
      values += load(b + i) * double{BFactor};
    }
    store_streaming(&output[i], values);
  }
  finish_streaming();
}

template <int AFactor, int BFactor>
constexpr StreamKernel kernel(const char* name) {
  return {name, AFactor, BFactor, combine<AFactor, BFactor>};
}

}  // namespace

std::span<const StreamKernel> stream_kernels() {
  static constexpr std::array kernels = {kernel<1, 0>("copy"), kernel<3, 0>("scale"), kernel<1, 1>("add"),
                                         kernel<1, 3>("triad")};
  return kernels;
}

}  // namespace sb
