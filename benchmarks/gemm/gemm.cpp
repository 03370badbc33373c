#include "benchmarks/gemm/gemm.hpp"

#include <fmt/core.h>

#include <array>

#include "benchmarks/gemm/plain_gemm.hpp"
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

/// Only fp64 needs to be kept off the CUDA cores: the other tensor formats have no such kernels worth
/// choosing, and the mask would rule out Hopper's best TF32 ones.
std::uint64_t allowed_implementations(const GemmFormat& format) {
  constexpr std::uint64_t every_format = ~CUBLASLT_NUMERICAL_IMPL_FLAGS_OP_TYPE_MASK;
  if (format.units == Units::CudaCores) {
    return every_format | CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA;
  }
  const bool fp64_tensor = format.units == Units::TensorCores && format.a == Element::F64;
  return fp64_tensor ? every_format | CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK : ~std::uint64_t{0};
}

template <class Setter, class Handle, class Attribute, class Value>
void set(Setter setter, const Handle& handle, Attribute attribute, const Value& value) {
  check_blas(setter(handle.get(), attribute, static_cast<const void*>(&value), sizeof value),
             "describing the product");
}

std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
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

Gemm::Layout Gemm::make_layout(Element element, std::int64_t rows, std::int64_t columns, std::int64_t batch) {
  cublasLtMatrixLayout_t handle = nullptr;
  check_blas(cublasLtMatrixLayoutCreate(&handle, cuda_type(element), rows, columns, rows),
             "describing a matrix");
  Layout layout(handle);
  if (batch > 1) {
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        static_cast<std::int32_t>(batch));
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        rows * columns);
  }
  return layout;
}

Gemm::Gemm(gpu::Device& device, const Product& product, int guesses)
    : device_(device), product_(product), workspace_(workspace_bytes) {
  if (is_plain()) {
    return;
  }
  cublasLtHandle_t library = nullptr;
  check_blas(cublasLtCreate(&library), "starting");
  library_.reset(library);
  const auto& [m, n, k, batch] = product.shape;
  a_ = make_layout(product.format.a, product.a_leading(), product.transpose_a ? m : k, batch);
  b_ = make_layout(product.format.b, product.b_leading(), product.transpose_b ? k : n, batch);
  output_ = make_layout(product.format.output, m, n, batch);
  describe_operation(product);
  find_algorithms(product, guesses);
}

void Gemm::describe_operation(const Product& product) {
  const Arithmetic arithmetic = arithmetic_of(product_.format.accumulation);
  cublasLtMatmulDesc_t operation = nullptr;
  check_blas(cublasLtMatmulDescCreate(&operation, arithmetic.compute, arithmetic.scale),
             "describing the product");
  operation_.reset(operation);
  const auto describe = [&](cublasLtMatmulDescAttributes_t attribute, const auto& value) {
    set(cublasLtMatmulDescSetAttribute, operation_, attribute, value);
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, product.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N);
  describe(CUBLASLT_MATMUL_DESC_TRANSB, product.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N);
  if (product.format.b == Element::E4m3) {
    describe(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  }
  if (product.format.a == Element::E2m1) {
    // Each 16 entries have a scale, stored in tiles of 128 vectors by 4 scales. All are 1, so both factors
    // share them.
    const auto& [m, n, k, batch] = product.shape;
    constexpr int one_e4m3 = 0x38;
    block_scales_ = gpu::Buffer(round_up(std::max(m, n), 128) * round_up(k, 64) / 16 * batch);
    gpu::check(cudaMemsetAsync(block_scales_.data(), one_e4m3, block_scales_.bytes(), device_.stream()),
               "filling scales");
    describe(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    describe(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    describe(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, block_scales_.data());
    describe(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, block_scales_.data());
  }
}

void Gemm::find_algorithms(const Product& product, int count) {
  cublasLtMatmulPreference_t handle = nullptr;
  check_blas(cublasLtMatmulPreferenceCreate(&handle), "choosing a kernel");
  const gpu::Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference(handle);
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
      workspace_.bytes());
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_IMPL_MASK,
      allowed_implementations(product.format));
  // Partial sums rounded to the output's format would not be exact.
  set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
      std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

  std::vector<cublasLtMatmulHeuristicResult_t> results(count);
  int found = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoGetHeuristic(library_.get(), operation_.get(), a_.get(), b_.get(), output_.get(),
                                     output_.get(), handle, count, results.data(), &found);
  check_blas(status == CUBLAS_STATUS_NOT_SUPPORTED ? CUBLAS_STATUS_SUCCESS : status, "choosing a kernel");
  for (int i = 0; i < found; ++i) {
    guesses_.push_back(results[i].algo);
  }
  if (guesses_.empty()) {
    throw Unavailable("cuBLASLt has no kernel for this format and shape on this GPU");
  }
}

bool Gemm::is_plain() const {
  return product_.format.units == Units::CudaCores && !product_.transpose_a && product_.transpose_b &&
         fits_plain_gemm(product_.format.a, product_.shape);
}

void Gemm::enqueue(const void* a, const void* b, void* output) const {
  if (is_plain()) {
    enqueue_plain_gemm(product_.format.a, product_.shape, a, b, output, device_.stream());
    return;
  }
  static constexpr double zero_in_any_format = 0;
  check_blas(
      cublasLtMatmul(library_.get(), operation_.get(), arithmetic_of(product_.format.accumulation).one, a,
                     a_.get(), b, b_.get(), &zero_in_any_format, output, output_.get(), output, output_.get(),
                     &guesses_[chosen_], workspace_.data(), workspace_.bytes(), device_.stream()),
      "the product");
}

}  // namespace sb
