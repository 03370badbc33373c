#include "benchmarks/gemm/gemm.hpp"

#include <algorithm>

#include "benchmarks/gemm/plain_gemm.hpp"
#include "core/rounding.hpp"

namespace sb {
namespace {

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

/// Our own kernel does it.
bool is_plain(const Product& product) {
  return product.format.units == Units::CudaCores && !product.transpose_a && product.transpose_b &&
         fits_plain_gemm(product.format.a, product.shape);
}

/// For fp4 each 16 entries have a scale, stored in tiles of 128 vectors by 4 scales. All are 1, so both
/// factors share them.
gpu::Buffer block_scales(const Shape& shape, cudaStream_t stream) {
  constexpr int one_e4m3 = 0x38;
  gpu::Buffer scales(round_up(std::max(shape.m, shape.n), 128) * round_up(shape.k, 64) / 16 * shape.batch);
  gpu::check(cudaMemsetAsync(scales.data(), one_e4m3, scales.bytes(), stream), "filling scales");
  return scales;
}

}  // namespace

Gemm::Gemm(gpu::Device& device, const Product& product, int guesses)
    : product_(product), blas_(device.stream()) {
  if (is_plain(product)) {
    return;
  }
  const GemmFormat& format = product.format;
  const auto& [m, n, k, batch] = product.shape;
  MatmulJob job{.a = {format.a, product.a_leading(), product.transpose_a ? m : k, product.transpose_a},
                .b = {format.b, product.b_leading(), product.transpose_b ? k : n, product.transpose_b},
                .output = {format.output, m, n},
                .batch = batch,
                .accumulation = format.accumulation,
                .fast_accumulation = format.b == Element::E4m3,
                .implementations = allowed_implementations(format)};
  if (format.a == Element::E2m1) {
    block_scales_ = block_scales(product.shape, blas_.stream);
    job.a.scale = job.b.scale = block_scales_.data();
  }
  matmul_.emplace(blas_, job, guesses);
}

void Gemm::enqueue(const void* a, const void* b, void* output) const {
  if (matmul_) {
    matmul_->enqueue(a, b, output);
  } else {
    enqueue_plain_gemm(product_.format.a, product_.shape, a, b, output, blas_.stream);
  }
}

}  // namespace sb
