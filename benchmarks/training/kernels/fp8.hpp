#pragma once

#include "benchmarks/training/kernels/queue.hpp"

namespace sb::training {

/// Ties an fp8 matrix to the float16 one that it stands for. cuBLASLt reads `factor`.
struct alignas(16) Fp8Scale {
  float factor;
  float largest;
};

/// cuBLASLt takes fp8 factors only with the summed index innermost, so training needs each both ways round.
struct Fp8Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Element element = Element::E4m3;
  Fp8Scale* scale = nullptr;
  void* plain = nullptr;
  /// May be null.
  void* transposed = nullptr;
};

/// Scales float16 `values` so that the largest just fits, and rounds them.
void enqueue_quantise(const Queue& queue, const void* values, const Fp8Matrix& matrix);

}  // namespace sb::training
