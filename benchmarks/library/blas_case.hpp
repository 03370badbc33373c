#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/gemm/shapes.hpp"

namespace sb {

enum class BlasFunction {
  Sgemm,
  Cgemm,
  GemmEx,
  SgemmStridedBatched,
  Cgemm3mStridedBatched,
  GemmStridedBatchedEx
};

struct BlasCase {
  std::string name;
  BlasFunction function = BlasFunction::Sgemm;
  Shape shape;
  bool transpose_a = false;
  bool transpose_b = false;
  bool half = false;
  bool tensor_cores = false;
};

/// Throws InputError.
BlasCase parse_blas_case(std::string_view text);
std::vector<std::string> default_blas_cases();

}  // namespace sb
