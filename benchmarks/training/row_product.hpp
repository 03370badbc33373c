#pragma once

#include <algorithm>
#include <memory>

#include "benchmarks/training/passes.hpp"

namespace sb::training {

/// A matrix that is stored by rows, which to cuBLASLt is its transpose stored by columns.
inline MatmulOperand by_rows(Element element, std::int64_t rows, std::int64_t columns) {
  return {element, columns, rows};
}

inline MatmulOperand transposed(MatmulOperand operand) {
  operand.transposed = true;
  return operand;
}

/// A product of matrices that are stored by rows. Copies share the library's plan.
class RowProduct {
 public:
  RowProduct() = default;
  RowProduct(const Engine& engine, MatmulJob job) {
    std::swap(job.a, job.b);
    job.accumulation =
        job.a.element == Element::F32 && engine.settings.tf32 ? Accumulation::Tf32 : Accumulation::F32;
    job.alignment = std::min(job.alignment, 16U);
    matmul_ = std::make_shared<Matmul>(engine.blas, job);
  }

  void operator()(const void* left, const void* right, void* output, bool adds = false) const {
    matmul_->enqueue(right, left, output, adds);
  }

 private:
  std::shared_ptr<const Matmul> matmul_;
};

}  // namespace sb::training
