#pragma once

#include <optional>

#include "benchmarks/gemm/exact_product.hpp"
#include "benchmarks/gemm/matmul.hpp"

namespace sb {

/// The GEMM engine: one product on cuBLASLt, or on our own kernel where the library has no good one.
class Gemm {
 public:
  /// Asks for the library's best `guesses`, and starts with the first. Throws Unavailable if it has none.
  Gemm(gpu::Device& device, const Product& product, int guesses = 1);
  Gemm(const Gemm&) = delete;
  Gemm& operator=(const Gemm&) = delete;

  /// Queues output = a times b on the device's stream.
  void enqueue(const void* a, const void* b, void* output) const;
  void enqueue(const ExactProduct& data) const { enqueue(data.a(), data.b(), data.output().data()); }

  std::size_t guesses() const { return matmul_ ? matmul_->guesses() : 0; }
  void choose(std::size_t guess) { matmul_->choose(guess); }

 private:
  Product product_;
  Blas blas_;
  gpu::Buffer block_scales_;
  std::optional<Matmul> matmul_;
};

}  // namespace sb
