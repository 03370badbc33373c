#include "benchmarks/parameters.hpp"
#include "core/descriptor.hpp"

namespace sb {

Descriptor describe_cpu_stream() {
  using enum ValueType;
  return {
      .name = "cpu-stream",
      .summary = "Memory bandwidth of the CPUs, by STREAM's copy, scale, add and triad.",
      .parameters =
          {
              {.name = "cores",
               .type = Integer,
               .help = "CPUs to run a thread on; unset means one on each core.",
               .is_list = true,
               .minimum = 0,
               .maximum = 65535},
              {.name = "numa_mem_nodes",
               .type = Integer,
               .help = "NUMA nodes to hold the arrays; unset means each thread's own.",
               .is_list = true,
               .minimum = 0,
               .maximum = 65535},
              {.name = "array_size",
               .type = Bytes,
               .help = "Of each of three arrays; unset means four times the caches, and at least 256M.",
               .minimum = 4096,
               .maximum = buffer_size_limit},
              {.name = "cpu_arch",
               .fallback = "other",
               .help = "No effect: the arrays are sized from the caches.",
               .choices = {"other", "zen3", "zen4", "neo2"}},
          },
      .metrics =
          {
              {"{operation}_throughput", "MB/s", Better::Higher, "CPU memory bandwidth",
               "Bytes read and written."},
              {"{operation}_time_{statistic}", "s", Better::Neither, "CPU memory bandwidth",
               "A pass over the arrays: avg, min and max."},
              {"threads", "", Better::Neither, "CPU cores", "How many threads ran."},
          },
  };
}

}  // namespace sb
