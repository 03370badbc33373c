#include <cublas_v2.h>

#include "benchmarks/gemm/gemm.hpp"
#include "benchmarks/library/blas_case.hpp"
#include "benchmarks/library/library_run.hpp"

namespace sb {
namespace {

/// With a `beta` of 1 the product is added to the output.
cublasStatus_t call(cublasHandle_t library, const BlasCase& blas, const ExactProduct& data, float beta) {
  const Product& product = data.product();
  const auto narrow = [](std::int64_t size) { return static_cast<int>(size); };
  const int m = narrow(blas.shape.m);
  const int n = narrow(blas.shape.n);
  const int k = narrow(blas.shape.k);
  const int batch = narrow(blas.shape.batch);
  const int a_leading = narrow(product.a_leading());
  const int b_leading = narrow(product.b_leading());
  const std::int64_t a_stride = blas.shape.m * k;
  const std::int64_t b_stride = blas.shape.n * k;
  const std::int64_t output_stride = blas.shape.m * n;
  const cublasOperation_t a_form = blas.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t b_form = blas.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cudaDataType type = cuda_type(product.format.a);
  const cublasGemmAlgo_t algorithm = blas.tensor_cores ? CUBLAS_GEMM_DEFAULT_TENSOR_OP : CUBLAS_GEMM_DEFAULT;
  const cuComplex one{1, 0};
  const cuComplex complex_beta{beta, 0};
  const gpu::Buffer& output = data.output();

  switch (blas.function) {
    case BlasFunction::Sgemm:
      return cublasSgemm(library, a_form, b_form, m, n, k, &one.x, data.a<float>(), a_leading,
                         data.b<float>(), b_leading, &beta, output.data<float>(), m);
    case BlasFunction::Cgemm:
      return cublasCgemm(library, a_form, b_form, m, n, k, &one, data.a<cuComplex>(), a_leading,
                         data.b<cuComplex>(), b_leading, &complex_beta, output.data<cuComplex>(), m);
    case BlasFunction::GemmEx:
      return cublasGemmEx(library, a_form, b_form, m, n, k, &one.x, data.a(), type, a_leading, data.b(), type,
                          b_leading, &beta, output.data(), type, m, CUBLAS_COMPUTE_32F, algorithm);
    case BlasFunction::SgemmStridedBatched:
      return cublasSgemmStridedBatched(library, a_form, b_form, m, n, k, &one.x, data.a<float>(), a_leading,
                                       a_stride, data.b<float>(), b_leading, b_stride, &beta,
                                       output.data<float>(), m, output_stride, batch);
    case BlasFunction::Cgemm3mStridedBatched:
      return cublasCgemm3mStridedBatched(library, a_form, b_form, m, n, k, &one, data.a<cuComplex>(),
                                         a_leading, a_stride, data.b<cuComplex>(), b_leading, b_stride,
                                         &complex_beta, output.data<cuComplex>(), m, output_stride, batch);
    default:
      return cublasGemmStridedBatchedEx(library, a_form, b_form, m, n, k, &one.x, data.a(), type, a_leading,
                                        a_stride, data.b(), type, b_leading, b_stride, &beta, output.data(),
                                        type, m, output_stride, batch, CUBLAS_COMPUTE_32F, algorithm);
  }
}

void run_case(gpu::Device& device, cublasHandle_t library, const BlasCase& blas) {
  Context& context = device.context();
  const Element element = blas.half ? Element::F16 : Element::F32;
  const bool complex =
      blas.function == BlasFunction::Cgemm || blas.function == BlasFunction::Cgemm3mStridedBatched;
  const ExactProduct data(device, {{"", element, element, element},
                                   blas.shape,
                                   blas.transpose_a,
                                   blas.transpose_b,
                                   complex,
                                   static_cast<std::uint64_t>(context.arguments().integer("random_seed"))});
  const bool accumulates = !complex && blas.function != BlasFunction::GemmEx;
  const auto enqueue = [&] { check_blas(call(library, blas, data, accumulates ? 1 : 0), "the call"); };
  const auto clear_output = [&] {
    gpu::check(cudaMemsetAsync(data.output().data(), 0, data.output().bytes(), device.stream()),
               "clearing an output");
  };

  if (accumulates) {
    clear_output();
  }
  const Measurement measurement =
      gpu::measure(device, data.workload(), library_sampling(context, false), enqueue);
  if (accumulates) {
    // The timed calls summed past what the format holds exactly.
    clear_output();
    enqueue();
  }
  const bool right = data.verify(blas.name);
  if (right) {
    context.report_time(blas.name + "_time", measurement, 1e6);
  }
  if (context.arguments().flag("correctness")) {
    context.report_value(blas.name + "_correctness", right ? 1 : 0);
    context.report_value(blas.name + "_error_rate",
                         1.0 * device.tally().last_count() * bytes_of(element) / data.output().bytes());
  }
}

}  // namespace

void run_cublas_function(Context& context) {
  gpu::Device device(context);
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "starting");
  const gpu::Owned<cublasHandle_t, cublasDestroy> library(handle);
  check_blas(cublasSetStream(handle, device.stream()), "starting");

  const bool asked = context.arguments().given("config_json_str");
  for (const std::string& text :
       asked ? context.arguments().texts("config_json_str") : default_blas_cases()) {
    const BlasCase blas = parse_blas_case(text);
    context.try_case(blas.name, asked, [&] { run_case(device, handle, blas); });
  }
}

}  // namespace sb
