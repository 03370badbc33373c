#include "benchmarks/gemm/gemm_case.hpp"
#include "core/error.hpp"

namespace sb {

void run_gemm_flops(Context& context) {
  gpu::Device device(context);
  const Arguments& arguments = context.arguments();
  const Shape shape{arguments.integer("m"), arguments.integer("n"), arguments.integer("k")};
  const bool asked = arguments.given("precision");
  for (const std::string& name : asked ? arguments.texts("precision") : names_of(precisions())) {
    context.try_case(name, asked, [&] {
      const GemmFormat* format = find_format(precisions(), name);
      if (format == nullptr) {
        throw Unavailable("cuBLASLt has no 4-bit integer products");
      }
      // Each kind of unit has its fastest kernels for another layout.
      const bool plain = format->units == Units::CudaCores;
      const Product product{.format = *format, .shape = shape, .transpose_a = !plain, .transpose_b = plain};
      if (const auto measurement = measure_gemm(
              device, {name, product, context.sampling(gpu::sampling_under_load(), "num_warmup")})) {
        context.report_rate(name + (format->a == Element::I8 ? "_iops" : "_flops"), *measurement,
                            measurement->workload.operations / 1e9);
      }
    });
  }
}

}  // namespace sb
