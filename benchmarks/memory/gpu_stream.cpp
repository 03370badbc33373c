#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_gpu_stream() {
  return {
      .name = "gpu-stream",
      .summary =
          "Memory bandwidth of every GPU, by STREAM's copy, scale, add and triad, with the output checked.",
      .worker = WorkerKind::Gpu,
      .parameters = {{.name = "size",
                      .type = ValueType::Bytes,
                      .fallback = "4294967296",
                      .help = "Of each of three arrays.",
                      .minimum = 16,
                      .maximum = buffer_size_limit},
                     warm_up_count("num_warm_up", "passes"),
                     timed_count("num_loops", "passes"),
                     {.name = "block_sizes",
                      .fallback = "128 256 512 1024",
                      .help = "Threads in a block.",
                      .is_list = true,
                      .choices = {"128", "256", "512", "1024"}},
                     no_effect("check_data", ValueType::Flag, "data is always checked")},
      .metrics = {{"STREAM_{op}_double_gpu_{i}_buffer_{size}_block_{threads}_bw", "GB/s", Better::Higher,
                   "GPU memory bandwidth", "Bytes read and written.", Reporting::Once},
                  {"STREAM_{op}_double_gpu_{i}_buffer_{size}_block_{threads}_ratio", "%", Better::Higher,
                   "GPU memory bandwidth", "Of what the memory's clock and bus allow.", Reporting::Once}},
  };
}

}  // namespace sb
