#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <vector>

#include "benchmarks/gemm/formats.hpp"
#include "gpu/cuda.hpp"

// cuBLASLt, with owning handles.
namespace sb {

/// Throws Unavailable for what the library does not support, and Fault for a failure of the GPU.
void check_blas(cublasStatus_t status, std::string_view action);

cudaDataType cuda_type(Element element);

/// The library, for products on one stream.
struct Blas {
  explicit Blas(cudaStream_t on);

  cudaStream_t stream;
  gpu::Owned<cublasLtHandle_t, cublasLtDestroy> handle;
  gpu::Buffer workspace;
};

/// As it is stored, which is by columns.
struct MatmulOperand {
  Element element = Element::F32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool transposed = false;
  /// In elements: from column to column, and from one matrix of a batch to the next.
  std::int64_t leading = rows;
  std::int64_t stride = leading * columns;
  /// In GPU memory: one float for fp8, and an E4M3 for each 16 entries for fp4.
  const void* scale = nullptr;
};

struct MatmulJob {
  MatmulOperand a;
  MatmulOperand b;
  MatmulOperand output;
  std::int64_t batch = 1;
  Accumulation accumulation = Accumulation::F32;
  /// For fp8: partial sums stay in the tensor cores' narrower format.
  bool fast_accumulation = false;
  /// Added to each column of the output.
  const void* bias = nullptr;
  /// In bytes, of every address that it will be given.
  std::uint32_t alignment = 256;
  /// CUBLASLT_NUMERICAL_IMPL_FLAGS.
  std::uint64_t implementations = ~std::uint64_t{0};
};

/// One product. The same inputs always give the same bits.
class Matmul {
 public:
  /// Asks for the library's best `guesses`, and starts with the first. Throws Unavailable if it has none.
  Matmul(const Blas& blas, const MatmulJob& job, int guesses = 1);

  /// Queues output = a times b, or adds that to the output.
  void enqueue(const void* a, const void* b, void* output, bool adds = false) const;

  std::size_t guesses() const { return guesses_.size(); }
  void choose(std::size_t guess) { chosen_ = guess; }

 private:
  using Layout = gpu::Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  static Layout make_layout(const MatmulOperand& operand, std::int64_t batch);
  void describe_operation(const MatmulJob& job);
  void find_algorithms(const MatmulJob& job, int count);

  const Blas& blas_;
  Accumulation accumulation_;
  gpu::Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Layout a_;
  Layout b_;
  Layout output_;
  std::vector<cublasLtMatmulAlgo_t> guesses_;
  std::size_t chosen_ = 0;
};

}  // namespace sb
