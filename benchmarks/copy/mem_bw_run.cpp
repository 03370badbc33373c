
#include "benchmarks/copy/copy_engine.hpp"
#include "benchmarks/rest.hpp"

namespace sb {

void run_mem_bw(Context& context) {
  const Arguments& arguments = context.arguments();
  gpu::Device device(context);
  CopyEngine engine({&device});
  const Place host{arguments.text("memory") == "pinned" ? Place::Kind::PinnedHost : Place::Kind::PageableHost,
                   -1};
  const std::map<std::string, CopyCase> directions = {{"htod", {"h2d_bw", {{host, on_gpu(0)}}}},
                                                      {"dtoh", {"d2h_bw", {{on_gpu(0), host}}}},
                                                      {"dtod", {"d2d_bw", {{on_gpu(0), on_gpu(0)}}}}};
  const std::vector<std::int64_t> sizes =
      arguments.flag("shmoo_mode")
          ? std::vector<std::int64_t>{1 << 20, 2 << 20, 4 << 20, 8 << 20, 16 << 20, 32 << 20, 64 << 20}
          : std::vector{arguments.integer("size") / 16 * 16};

  for (const std::string& direction : arguments.texts("mem_type")) {
    CopyCase copy = directions.at(direction);
    std::optional<Measurement> best;
    const auto rate = [](const Measurement& each) {
      return each.workload.bytes / each.estimate.per_iteration.count();
    };
    for (const std::int64_t bytes : sizes) {
      copy.transfers.front().bytes = bytes;
      copy.counted_bytes = (direction == "dtod" ? 2.0 : 1.0) * bytes;
      const auto measurement = engine.measure(copy, context.sampling(gpu::brief_sampling()));
      best = measurement && (!best || rate(*measurement) > rate(*best)) ? measurement : best;
    }
    if (best) {
      context.report_rate(copy.metric, *best, best->workload.bytes / 1e9);
    }
    rest_until(context, Clock::now() + Seconds(arguments.real("sleep")));
  }
}

}  // namespace sb
