#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_gpu_sm_check() {
  return {
      .name = "gpu-sm-check",
      .summary =
          "Has every SM work out known answers on each of its units, and names one that is wrong or slow.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters = {{.name = "slow_limit",
                      .type = ValueType::Real,
                      .fallback = "10",
                      .help = "Percent by which an SM's best time may exceed the median SM's.",
                      .minimum = 0}},
      .metrics = {{"{unit}_time", "us", Better::Lower, "SM speed",
                   "One round on all SMs at once, for integer, fp32, fp64, tensor and shared_memory."},
                  {"{unit}_slowest_sm", "%", Better::Neither, "SM speed",
                   "How far the slowest SM is behind the median."},
                  {"sm_count", "", Better::Higher, "SM count", "SMs that took part."}},
  };
}

}  // namespace sb
