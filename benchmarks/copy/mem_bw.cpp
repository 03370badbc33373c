#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_mem_bw() {
  using enum ValueType;
  return {
      .name = "mem-bw",
      .summary =
          "Copy-engine bandwidth between the host and one GPU, and within that GPU, with the data checked.",
      .scope = Scope::Gpu,
      .worker = WorkerKind::Gpu,
      .one_at_a_time = true,
      .parameters =
          {
              {.name = "mem_type",
               .fallback = "htod dtoh dtod",
               .help = "Directions.",
               .is_list = true,
               .choices = {"htod", "dtoh", "dtod"}},
              {.name = "memory",
               .fallback = "pinned",
               .help = "Of the host.",
               .choices = {"pinned", "unpinned"}},
              {.name = "size",
               .type = Bytes,
               .fallback = "32M",
               .help = "Of each copy; rounded down to 16 bytes.",
               .minimum = 16,
               .maximum = buffer_size_limit},
              flag("shmoo_mode", "Try sizes from 1M to 64M, and report the best."),
              seconds("sleep", "Seconds to rest after each direction.", "0"),
          },
      .metrics = {{"h2d_bw", "GB/s", Better::Higher, "host copies", "Host to GPU."},
                  {"d2h_bw", "GB/s", Better::Higher, "host copies", "GPU to host."},
                  {"d2d_bw", "GB/s", Better::Higher, "GPU memory bandwidth",
                   "Within the GPU: bytes read and written."}},
  };
}

}  // namespace sb
