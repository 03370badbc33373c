
#include "benchmarks/launch/launch_kernels.hpp"
#include "benchmarks/rest.hpp"
#include "gpu/measure.hpp"
#include "gpu/pattern.hpp"

namespace sb {
namespace {

/// An empty kernel leaves nothing to check, so launches that count stand in for it.
bool launches_run(gpu::Device& device) {
  constexpr int launches = 256;
  const gpu::Buffer counter(sizeof(int));
  launch_counting_kernels(counter.data<int>(), launches);
  gpu::synchronize(nullptr);
  return device.verify("a count of launches", counter.data(), counter.bytes(), [&](gpu::Mismatches* tally) {
    gpu::check_number(counter.data<int>(), launches, tally, device.stream());
  });
}

}  // namespace

void run_kernel_launch(Context& context) {
  gpu::Device device(context);
  if (!launches_run(device)) {
    return;
  }
  const Sampling sampling =
      context.sampling({.minimum_time = Seconds(0.2), .time_cap = Seconds(0.3)}, "num_warmup", "num_steps");

  const gpu::Event start = gpu::make_event();
  const gpu::Event stop = gpu::make_event();
  const auto between_events = [&](std::int64_t launches) {
    Seconds total{0};
    for (std::int64_t i = 0; i < launches; ++i) {
      gpu::record(start, nullptr);
      launch_empty_kernel();
      gpu::record(stop, nullptr);
      total += Seconds(gpu::seconds_between(start, stop));
    }
    gpu::synchronize(nullptr);
    return total;
  };
  context.report_time("event_time", gpu::measure_as_timed(device, {}, sampling, between_events), 1e3);

  rest_until(context, Clock::now() + Seconds(context.arguments().integer("interval") / 1e3));
  const TimedWork on_the_host = host_timed([](std::int64_t launches) {
    for (std::int64_t i = 0; i < launches; ++i) {
      launch_empty_kernel();
      gpu::check(cudaDeviceSynchronize(), "an empty kernel");
    }
  });
  context.report_time("wall_time", gpu::measure_as_timed(device, {}, sampling, on_the_host), 1e3);
}

}  // namespace sb
