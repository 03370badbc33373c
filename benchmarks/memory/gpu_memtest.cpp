#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_gpu_memtest() {
  return {
      .name = "gpu-memtest",
      .summary = "Writes bit patterns over nearly all of a GPU's memory, and reads them back.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .parameters = {positive("passes", 1,
                              "Times to go through the ten patterns: random, own address, walking bit, "
                              "alternating and solid, each also inverted."),
                     {.name = "min_coverage",
                      .type = ValueType::Real,
                      .fallback = "90",
                      .help = "Percent of the GPU's memory that must be tested for a pass.",
                      .minimum = 0,
                      .maximum = 100},
                     {.name = "size",
                      .type = ValueType::Bytes,
                      .help = "To test; unset means all that is free.",
                      .minimum = 16,
                      .maximum = buffer_size_limit}},
      .metrics = {{"bw", "GB/s", Better::Higher, "GPU memory bandwidth", "Bytes written and read back."},
                  {"coverage", "%", Better::Neither, "GPU memory", "Of the GPU's memory."}},
  };
}

}  // namespace sb
