#include <fmt/core.h>

#include <atomic>

#include "benchmarks/gemm/gemm.hpp"
#include "gpu/measure.hpp"
#include "gpu/pattern.hpp"
#include "probe/nvml.hpp"

namespace sb {
namespace {

Product product_for(const Arguments& arguments) {
  constexpr std::int64_t side = 8192;
  const char* in_doubles = arguments.flag("tensor_core") ? "fp64_tc" : "fp64";
  Product product = Product::fastest(
      *find_format(precisions(), arguments.flag("doubles") ? in_doubles : "bf16_tc"), {side, side, side});
  product.dense = true;
  return product;
}

void report_course(gpu::Device& device, const std::string& name, const Measurement& measurement) {
  Context& context = device.context();
  const Conditions& conditions = *measurement.conditions;
  context.report_rate(name + "flops", measurement, measurement.workload.operations / 1e12);
  context.report_value(name + "power", conditions.power_watts);
  if (const auto milliwatts = nvml::read(SB_NVML(nvmlDeviceGetEnforcedPowerLimit), device.nvml())) {
    context.report_value(name + "power_share", 100 * conditions.power_watts / (*milliwatts / 1e3));
  }
  context.report_value(name + "temperature", conditions.temperature_celsius);
  context.report_value(name + "sm_clock", conditions.sm_clock_mhz);
}

/// The first product is checked against the known answer, and every later one against the first.
void burn(gpu::Device& device) {
  Context& context = device.context();
  const Product product = product_for(context.arguments());
  const Gemm gemm(device, product);
  const ExactProduct data(device, product);
  gemm.enqueue(data);
  bool right = data.verify("the first product");

  const gpu::Buffer output(data.output().bytes());
  const auto compare = [&](gpu::Mismatches* tally) {
    gpu::check_same(output.data(), data.output().data(), output.bytes(), tally, device.stream());
  };
  const TimedWork products = host_timed([&](std::int64_t count) {
    for (std::int64_t i = 1; i <= count; ++i) {
      gpu::poison(output.data(), output.bytes(), device.stream());
      gemm.enqueue(data.a(), data.b(), output.data());
      if (i < count) {
        compare(device.tally().on_device());
      }
    }
    // After a failure the load goes on, since the other GPUs are to be tested in this one's heat.
    right = right && device.verify("a product under load", output.data(), output.bytes(), compare);
    gpu::synchronize(device.stream());
  });
  const Sampling sampling{.sample_time = Seconds(0.05),
                          .warm_up_count = 1,
                          .duration = Seconds(context.arguments().real("time"))};
  const Measurement measurement = gpu::measure_as_timed(device, data.workload(), sampling, products);

  const std::string name = fmt::format("gpu_{}_", device.ordinal());
  context.report_value(name + "pass", right ? 1 : 0);
  if (right) {
    report_course(device, name, measurement);
  }
}

}  // namespace

void run_gpu_burn(Context& context) {
  std::atomic<int> lasted = 0;
  gpu::side_by_side(context, [&](gpu::Device& device) {
    burn(device);
    ++lasted;
  });
  context.report_value("time", context.arguments().real("time"));
  context.report_value("abort", lasted == gpu::device_count() ? 0 : 1);
}

}  // namespace sb
