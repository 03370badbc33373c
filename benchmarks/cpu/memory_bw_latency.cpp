#include "benchmarks/parameters.hpp"
#include "core/descriptor.hpp"

namespace sb {

Descriptor describe_cpu_memory_bw_latency() {
  using enum ValueType;
  return {
      .name = "cpu-memory-bw-latency",
      .summary =
          "Bandwidth and latency from each NUMA node's CPUs to each node's memory, and read/write mixes.",
      .parameters =
          {
              {.name = "tests",
               .fallback = "bandwidth_matrix",
               .help = "What to measure.",
               .is_list = true,
               .choices = {"bandwidth_matrix", "latency_matrix", "max_bandwidth"}},
              {.name = "size",
               .type = Bytes,
               .help = "Of each buffer; unset means four times the caches (eight for latency), and at least "
                       "256M.",
               .minimum = 4096,
               .maximum = buffer_size_limit},
              warm_up_count("num_warm_up", "passes for a bandwidth"),
              timed_count("num_loops", "passes for a bandwidth"),
              no_effect("check_data", Flag, "data is always checked"),
          },
      .metrics =
          {
              {"mem_bandwidth_matrix_numa_{cpus}_{memory}_bw", "MB/s", Better::Higher, "CPU memory bandwidth",
               "All cores of one node read the memory of another."},
              {"mem_latency_matrix_numa_{cpus}_{memory}_lat", "ns", Better::Lower, "CPU memory latency",
               "One core follows pointers while the others idle."},
              {"mem_max_bandwidth_{mix}_bw", "MB/s", Better::Higher, "CPU memory bandwidth",
               "All cores on their own memory: all_reads, 3_1_reads-writes, 2_1_reads-writes, "
               "1_1_reads-writes and stream-triad_like."},
          },
  };
}

}  // namespace sb
