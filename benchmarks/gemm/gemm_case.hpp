#pragma once

#include <optional>
#include <string>

#include "benchmarks/gemm/exact_product.hpp"
#include "gpu/measure.hpp"

namespace sb {

struct GemmCase {
  /// For messages.
  std::string name;
  Product product;
  Sampling sampling;
  /// If set, cuBLASLt's best guesses are each sampled like this, and the fastest is measured.
  std::optional<Sampling> autotune;
};

/// Unset if the output was wrong, which is then reported. Throws Unavailable for a case that cannot run here.
std::optional<Measurement> measure_gemm(gpu::Device& device, const GemmCase& job);

}  // namespace sb
