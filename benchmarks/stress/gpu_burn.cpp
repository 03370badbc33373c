#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_gpu_burn() {
  constexpr Reporting once = Reporting::Once;
  return {
      .name = "gpu-burn",
      .summary = "Holds every GPU at its power limit with matrix products, and checks each product.",
      .worker = WorkerKind::Gpu,
      .parameters = {{.name = "time",
                      .type = ValueType::Real,
                      .fallback = "10",
                      .help = "Seconds of load.",
                      .minimum = 0.001},
                     flag("doubles",
                          "Compute in fp64, not in bf16 on the tensor cores, which draws the most power."),
                     flag("tensor_core", "With doubles, use the tensor cores.")},
      .metrics = {{"time", "s", Better::Neither, "burn-in", "The parameter."},
                  {"abort", "", Better::Neither, "burn-in", "1 if any GPU did not last the time."},
                  {"gpu_{i}_pass", "", Better::Higher, "burn-in", "1 if every product was right.", once},
                  {"gpu_{i}_flops", "TFLOPS", Better::Higher, "matrix products",
                   "With the checks' time counted in; raw_data has its course.", once},
                  {"gpu_{i}_power", "W", Better::Neither, "burn-in", "The mean.", once},
                  {"gpu_{i}_power_share", "%", Better::Neither, "burn-in", "Of the power limit.", once},
                  {"gpu_{i}_temperature", "°C", Better::Neither, "burn-in", "The highest.", once},
                  {"gpu_{i}_sm_clock", "MHz", Better::Neither, "burn-in", "The mean.", once}},
  };
}

}  // namespace sb
