#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/copy/copy_engine.hpp"
#include "benchmarks/copy/schedules.hpp"
#include "core/error.hpp"

namespace sb {
namespace {

class Suite {
 public:
  Suite(Context& context, CopyEngine& engine)
      : context_(context),
        engine_(engine),
        topology_(engine.topology()),
        sampling_(context.sampling(gpu::brief_sampling())) {
    if (context.arguments().flag("disable_affinity")) {
      std::ranges::fill(topology_.numa_node_of_gpu, -1);
    }
    if (const auto loops = context.arguments().optional_integer("num_loops")) {
      constexpr int copies_per_loop = 16;
      sampling_.count = *loops * copies_per_loop;
    }
  }

  std::vector<CopyCase> cells(const std::string& name) const {
    return nvbandwidth_cases(name, context_.arguments().integer("buffer_size") << 20, topology_);
  }

  void run(const std::string& name) {
    const bool is_latency = name.find("latency") != std::string::npos;
    if (cells(name).empty()) {
      throw Unavailable("it needs GPUs with peer access");
    }
    double sum = 0;
    bool whole = true;
    for (const CopyCase& cell : cells(name)) {
      const auto measurement = is_latency ? engine_.measure_latency(cell.transfers.front(),
                                                                    context_.sampling(gpu::brief_sampling()))
                                          : measure(cell);
      whole = whole && measurement;
      if (measurement && is_latency) {
        context_.report_time(cell.metric, *measurement, 1e9);
        sum += measurement->estimate.per_iteration.count() * 1e9;
      } else if (measurement) {
        context_.report_rate(cell.metric, *measurement, cell.counted_bytes / 1e9);
        sum += cell.counted_bytes / 1e9 / measurement->estimate.per_iteration.count();
      }
    }
    if (whole) {
      context_.report_value(fmt::format("{}_sum_{}", name, is_latency ? "lat" : "bw"), sum);
    }
  }

 private:
  /// Several names stand for the very same copies, above all on a node with one GPU.
  std::optional<Measurement> measure(const CopyCase& cell) {
    const auto known = std::ranges::find(measured_, cell.transfers, &Measured::first);
    return known != measured_.end()
               ? known->second
               : measured_.emplace_back(cell.transfers, engine_.measure(cell, sampling_)).second;
  }

  using Measured = std::pair<std::vector<Transfer>, std::optional<Measurement>>;

  std::vector<Measured> measured_;
  Context& context_;
  CopyEngine& engine_;
  CopyTopology topology_;
  Sampling sampling_;
};

}  // namespace

void run_nvbandwidth(Context& context) {
  std::deque<gpu::Device> devices = gpu::all_devices(context);
  CopyEngine engine(devices);
  Suite suite(context, engine);
  if (const auto gap = missing_peer_access(engine.topology())) {
    context.unsupported(*gap, false);
  }
  const bool asked = context.arguments().given("test_cases");
  for (const std::string& name : asked ? context.arguments().texts("test_cases") : nvbandwidth_names()) {
    if (asked || !suite.cells(name).empty()) {
      context.try_case(name, true, [&] { suite.run(name); });
    }
  }
}

}  // namespace sb
