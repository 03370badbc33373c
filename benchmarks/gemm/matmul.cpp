#include "benchmarks/gemm/matmul.hpp"

#include <fmt/core.h>

#include <array>

#include "core/error.hpp"

namespace sb {
namespace {

/// What NVIDIA recommends for Hopper and later.
constexpr std::size_t workspace_bytes = 32 << 20;

/// The factors alpha and beta have the accumulator's format.
struct Arithmetic {
  cublasComputeType_t compute;
  cudaDataType scale;
  const void* one;
};

Arithmetic arithmetic_of(Accumulation accumulation) {
  static constexpr double one_f64 = 1;
  static constexpr float one_f32 = 1;
  static constexpr std::uint16_t one_f16 = 0x3c00;
  static constexpr std::int32_t one_i32 = 1;
  switch (accumulation) {
    case Accumulation::F64:
      return {CUBLAS_COMPUTE_64F, CUDA_R_64F, &one_f64};
    case Accumulation::Tf32:
      return {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, &one_f32};
    case Accumulation::F16:
      return {CUBLAS_COMPUTE_16F, CUDA_R_16F, &one_f16};
    case Accumulation::I32:
      return {CUBLAS_COMPUTE_32I, CUDA_R_32I, &one_i32};
    default:
      return {CUBLAS_COMPUTE_32F, CUDA_R_32F, &one_f32};
  }
}

template <class Setter, class Handle, class Attribute, class Value>
void set(Setter setter, const Handle& handle, Attribute attribute, const Value& value) {
  check_blas(setter(handle.get(), attribute, static_cast<const void*>(&value), sizeof value),
             "describing the product");
}

}  // namespace

void check_blas(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_EXECUTION_FAILED || status == CUBLAS_STATUS_MAPPING_ERROR ||
      status == CUBLAS_STATUS_INTERNAL_ERROR) {
    throw Fault(fmt::format("{} failed: {}", action, cublasLtGetStatusString(status)));
  }
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw Unavailable(fmt::format("cuBLAS refused {}: {}", action, cublasLtGetStatusString(status)));
  }
}

cudaDataType cuda_type(Element element) {
  return std::array{CUDA_R_64F,     CUDA_R_32F,     CUDA_R_16F, CUDA_R_16BF, CUDA_R_8F_E4M3,
                    CUDA_R_8F_E5M2, CUDA_R_4F_E2M1, CUDA_R_8I,  CUDA_R_32I,  CUDA_R_64I}
      .at(static_cast<std::size_t>(element));
}

Blas::Blas(cudaStream_t on) : stream(on), workspace(workspace_bytes) {
  cublasLtHandle_t library = nullptr;
  check_blas(cublasLtCreate(&library), "starting");
  handle.reset(library);
}

Matmul::Layout Matmul::make_layout(const MatmulOperand& operand, std::int64_t batch) {
  cublasLtMatrixLayout_t handle = nullptr;
  check_blas(cublasLtMatrixLayoutCreate(&handle, cuda_type(operand.element), operand.rows, operand.columns,
                                        operand.leading),
             "describing a matrix");
  Layout layout(handle);
  if (batch > 1) {
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        static_cast<std::int32_t>(batch));
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        operand.stride);
  }
  return layout;
}

Matmul::Matmul(const Blas& blas, const MatmulJob& job, int guesses)
    : blas_(blas),
      accumulation_(job.accumulation),
      a_(make_layout(job.a, job.batch)),
      b_(make_layout(job.b, job.batch)),
      output_(make_layout(job.output, job.batch)) {
  describe_operation(job);
  find_algorithms(job, guesses);
}

void Matmul::describe_operation(const MatmulJob& job) {
  const Arithmetic arithmetic = arithmetic_of(accumulation_);
  cublasLtMatmulDesc_t operation = nullptr;
  check_blas(cublasLtMatmulDescCreate(&operation, arithmetic.compute, arithmetic.scale),
             "describing the product");
  operation_.reset(operation);
  const auto describe = [&](cublasLtMatmulDescAttributes_t attribute, const auto& value) {
    set(cublasLtMatmulDescSetAttribute, operation_, attribute, value);
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, job.a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  describe(CUBLASLT_MATMUL_DESC_TRANSB, job.b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  if (job.fast_accumulation) {
    describe(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  }
  if (job.a.element == Element::E2m1) {
    describe(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    describe(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
  }
  if (job.a.scale != nullptr) {
    describe(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, job.a.scale);
    describe(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, job.b.scale);
  }
  if (job.bias != nullptr) {
    describe(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, job.bias);
  }
}

void Matmul::find_algorithms(const MatmulJob& job, int count) {
  cublasLtMatmulPreference_t handle = nullptr;
  check_blas(cublasLtMatmulPreferenceCreate(&handle), "choosing a kernel");
  const gpu::Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference(handle);
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
      blas_.workspace.bytes());
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_IMPL_MASK, job.implementations);
  for (const auto operand :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    set(cublasLtMatmulPreferenceSetAttribute, preference, operand, job.alignment);
  }
  // Partial sums rounded to the output's format would not be exact.
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
      std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

  std::vector<cublasLtMatmulHeuristicResult_t> results(count);
  int found = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoGetHeuristic(blas_.handle.get(), operation_.get(), a_.get(), b_.get(), output_.get(),
                                     output_.get(), handle, count, results.data(), &found);
  check_blas(status == CUBLAS_STATUS_NOT_SUPPORTED ? CUBLAS_STATUS_SUCCESS : status, "choosing a kernel");
  for (int i = 0; i < found; ++i) {
    guesses_.push_back(results[i].algo);
  }
  if (guesses_.empty()) {
    throw Unavailable("cuBLASLt has no kernel for this format and shape on this GPU");
  }
}

void Matmul::enqueue(const void* a, const void* b, void* output, bool adds) const {
  static constexpr double zero_in_any_format = 0;
  const void* one = arithmetic_of(accumulation_).one;
  check_blas(
      cublasLtMatmul(blas_.handle.get(), operation_.get(), one, a, a_.get(), b, b_.get(),
                     adds ? one : &zero_in_any_format, output, output_.get(), output, output_.get(),
                     &guesses_[chosen_], blas_.workspace.data(), blas_.workspace.bytes(), blas_.stream),
      "the product");
}

}  // namespace sb
