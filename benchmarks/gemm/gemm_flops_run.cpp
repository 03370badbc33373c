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
      GemmCase job{name, Product::fastest(*format, shape),
                   context.sampling(sampling_for(shape), "num_warmup")};
      // cuBLASLt's first guess for large int8 products on Hopper has half the speed of its second.
      if (format->a == Element::I8) {
        job.autotune = {.warm_up_count = 1, .count = 2};
        job.autotune_margin = 0.3;
      }
      if (const auto measurement = measure_gemm(device, job)) {
        context.report_rate(name + (format->a == Element::I8 ? "_iops" : "_flops"), *measurement,
                            measurement->workload.operations / 1e9);
      }
    });
  }
}

}  // namespace sb
