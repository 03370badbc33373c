#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_kernel_launch() {
  return {
      .name = "kernel-launch",
      .summary = "Latency of launching an empty kernel.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters = {warm_up_count("num_warmup", "launches"),
                     timed_count("num_steps", "launches"),
                     {.name = "interval",
                      .type = ValueType::Integer,
                      .fallback = "0",
                      .help = "Milliseconds to rest between the two figures.",
                      .minimum = 0}},
      .metrics = {{"event_time", "ms", Better::Lower, "kernel launch",
                   "Between events on either side of a launch."},
                  {"wall_time", "ms", Better::Lower, "kernel launch",
                   "A launch and the wait for it, on the host's clock."}},
  };
}

}  // namespace sb
