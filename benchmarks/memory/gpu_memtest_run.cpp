#include <fmt/core.h>

#include <array>

#include "core/error.hpp"
#include "gpu/measure.hpp"
#include "gpu/pattern.hpp"

namespace sb {
namespace {

using Kind = gpu::Pattern::Kind;

constexpr std::int64_t patterns_per_pass = 10;

struct NamedPattern {
  const char* name;
  gpu::Pattern pattern;
};

/// Each pattern is followed by its inverse, so every cell is seen to hold both a 0 and a 1.
NamedPattern pattern_number(std::uint64_t number) {
  const std::uint64_t pass = number / patterns_per_pass;
  const std::array patterns = {NamedPattern{"random", {Kind::Random, pass}},
                               NamedPattern{"own-address", {Kind::Address, pass << 40}},
                               NamedPattern{"walking-bit", {Kind::Walking, pass}},
                               NamedPattern{"alternating", {Kind::Constant, 0x5555555555555555}},
                               NamedPattern{"solid", {Kind::Constant, 0}}};
  NamedPattern chosen = patterns.at(number % patterns_per_pass / 2);
  chosen.pattern.inverted = number % 2 != 0;
  return chosen;
}

std::size_t bytes_to_test(const Context& context) {
  // The driver needs some for the kernels' code and for its page tables.
  constexpr std::size_t spare = 256 << 20;
  const std::size_t free = gpu::memory_use().free;
  if (free < 2 * spare) {
    throw Unavailable("the GPU has no free memory to test");
  }
  return context.arguments().optional_integer("size").value_or(free - spare) / 16 * 16;
}

}  // namespace

void run_gpu_memtest(Context& context) {
  gpu::Device device(context);
  const gpu::Buffer memory(bytes_to_test(context));
  std::uint64_t patterns_done = 0;
  bool right = true;
  const TimedWork write_and_read = host_timed([&](std::int64_t patterns) {
    for (std::int64_t i = 0; i < patterns; ++i) {
      const NamedPattern next = pattern_number(patterns_done++);
      gpu::write_pattern(memory.data(), memory.bytes(), next.pattern, device.stream());
      // After the first failure there is nothing more to tell, and a bad cell would fill the report.
      right = right && device.verify(fmt::format("its memory, under the {} pattern", next.name),
                                     memory.data(), memory.bytes(), [&](gpu::Mismatches* tally) {
                                       gpu::check_pattern(memory.data(), memory.bytes(), next.pattern, tally,
                                                          device.stream());
                                     });
    }
  });

  Sampling sampling = context.sampling({.warm_up_count = 1});
  if (!sampling.duration) {
    sampling.count = context.arguments().integer("passes") * patterns_per_pass;
  }
  const Workload workload{.bytes = 2.0 * memory.bytes(), .peak = device.memory_peak()};
  const Measurement measurement = gpu::measure_as_timed(device, workload, sampling, write_and_read);
  if (!right) {
    return;
  }
  context.report_rate("bw", measurement, workload.bytes / 1e9);

  const double coverage = 100.0 * memory.bytes() / gpu::memory_use().total;
  context.report_value("coverage", coverage);
  if (coverage < context.arguments().real("min_coverage")) {
    context.report_problem({Severity::Unverified,
                            fmt::format("tested only {:.0f}% of the GPU's memory, and a pass needs {}%",
                                        coverage, context.arguments().real("min_coverage")),
                            "End what else uses the GPU, and test again."});
  }
}

}  // namespace sb
