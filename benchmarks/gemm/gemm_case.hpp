#pragma once

#include <optional>
#include <string>

#include "benchmarks/gemm/exact_product.hpp"
#include "gpu/measure.hpp"

namespace sb {

/// Only a product that keeps the arithmetic units busy has to wait for the clock to settle.
Sampling sampling_for(const Shape& shape);

struct GemmCase {
  /// For messages.
  std::string name;
  Product product;
  Sampling sampling;
  /// If set, cuBLASLt's best guesses are each sampled like this, and the fastest is measured.
  std::optional<Sampling> autotune;
  /// The first guess that is within this share of the fastest is taken, so that chance does not choose.
  double autotune_margin = 0;
};

/// Unset if the output was wrong, which is then reported. Throws Unavailable for a case that cannot run here.
std::optional<Measurement> measure_gemm(gpu::Device& device, const GemmCase& job);

}  // namespace sb
