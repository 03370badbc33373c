#include "benchmarks/copy/copy_engine.hpp"
#include "benchmarks/copy/schedules.hpp"

namespace sb {

void run_gpu_copy_bw(Context& context) {
  std::deque<gpu::Device> devices = gpu::all_devices(context);
  CopyEngine engine(devices);
  const std::vector<CopyCase> cases = gpu_copy_cases(context.arguments(), engine.topology());
  if (cases.empty()) {
    context.unsupported("has nothing to copy: these cases need GPUs with peer access", true);
  } else if (const auto gap = missing_peer_access(engine.topology())) {
    context.unsupported(*gap, asks_for_a_fan(context.arguments()));
  }
  for (const CopyCase& copy : cases) {
    context.try_case(copy.metric, true, [&] {
      if (const auto measurement =
              engine.measure(copy, context.sampling(gpu::brief_sampling(), "num_warm_up", "num_loops"))) {
        context.report_rate(copy.metric, *measurement, copy.counted_bytes / 1e9);
      }
    });
  }
}

}  // namespace sb
