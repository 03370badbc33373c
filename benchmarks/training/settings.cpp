#include "benchmarks/training/settings.hpp"

#include <algorithm>
#include <array>

namespace sb::training {

const Precision* find_precision(std::string_view name) {
  using enum Element;
  static constexpr std::array precisions = {
      Precision{"float32", "fp32", F32}, Precision{"float16", "fp16", F16},
      Precision{"bfloat16", "bf16", Bf16}, Precision{"fp8_hybrid", "fp8_hybrid", F16, E5m2},
      Precision{"fp8_e4m3", "fp8_e4m3", F16, E4m3}};
  const auto* const found = std::ranges::find(precisions, name, &Precision::name);
  return found == precisions.end() ? nullptr : found;
}

}  // namespace sb::training
