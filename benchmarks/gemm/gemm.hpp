#pragma once

#include <cublasLt.h>

#include <vector>

#include "benchmarks/gemm/exact_product.hpp"

namespace sb {

/// Throws Unavailable for what the library does not support, and Fault for a failure of the GPU.
void check_blas(cublasStatus_t status, std::string_view action);

cudaDataType cuda_type(Element element);

/// The GEMM engine: one product on cuBLASLt, or on our own kernel where the library has no good one.
class Gemm {
 public:
  /// Asks for the library's best `guesses`, and starts with the first. Throws Unavailable if it has none.
  Gemm(gpu::Device& device, const Product& product, int guesses = 1);

  /// Queues output = a times b on the device's stream.
  void enqueue(const void* a, const void* b, void* output) const;
  void enqueue(const ExactProduct& data) const { enqueue(data.a(), data.b(), data.output().data()); }

  std::size_t guesses() const { return guesses_.size(); }
  void choose(std::size_t guess) { chosen_ = guess; }

 private:
  using Layout = gpu::Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  static Layout make_layout(Element element, std::int64_t rows, std::int64_t columns, std::int64_t batch);
  /// Our own kernel does it.
  bool is_plain() const;
  void describe_operation(const Product& product);
  void find_algorithms(const Product& product, int count);

  gpu::Device& device_;
  Product product_;
  gpu::Owned<cublasLtHandle_t, cublasLtDestroy> library_;
  gpu::Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Layout a_;
  Layout b_;
  Layout output_;
  gpu::Buffer workspace_;
  gpu::Buffer block_scales_;
  std::vector<cublasLtMatmulAlgo_t> guesses_;
  std::size_t chosen_ = 0;
};

}  // namespace sb
