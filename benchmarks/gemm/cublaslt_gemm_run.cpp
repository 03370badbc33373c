#include <fmt/core.h>

#include "benchmarks/gemm/gemm_case.hpp"

namespace sb {
namespace {

void run_case(gpu::Device& device, const GemmFormat& format, Shape shape, std::int64_t batch) {
  Context& context = device.context();
  shape.batch = std::max<std::int64_t>(batch, 1);
  GemmCase job{.name = fmt::format("{}_{}_{}_{}_{}", format.name, batch, shape.m, shape.n, shape.k),
               .product = {format, shape},
               .sampling = context.sampling(sampling_for(shape), "num_warmup", "num_steps")};
  if (context.arguments().flag("enable_autotune")) {
    job.autotune = {.minimum_time = Seconds(0.02),
                    .time_cap = Seconds(0.05),
                    .warm_up_count = context.arguments().optional_integer("num_warmup_autotune"),
                    .count = context.arguments().optional_integer("num_steps_autotune")};
  }
  context.try_case(job.name, true, [&] {
    if (const auto measurement = measure_gemm(device, job)) {
      context.report_rate(job.name + "_flops", *measurement,
                          (2.0 * shape.k - 1) * shape.m * shape.n * shape.batch / 1e12);
    }
  });
}

}  // namespace

void run_cublaslt_gemm(Context& context) {
  gpu::Device device(context);
  const Arguments& arguments = context.arguments();
  if (arguments.flag("enable_ncu_profiling")) {
    context.unsupported("gave no ncu metrics: sb does not run the profiler itself", true);
  }
  for (const std::string& type : arguments.texts("in_types")) {
    for (const std::int64_t batch : expand_range(arguments.text("batch"))) {
      for (const std::string& shapes : arguments.texts("shapes")) {
        for (const Shape& shape : expand_shapes(shapes)) {
          run_case(device, *find_format(input_types(), type), shape, batch);
        }
      }
    }
  }
}

}  // namespace sb
