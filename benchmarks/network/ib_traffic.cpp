#include "benchmarks/network/parameters.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_ib_traffic() {
  using namespace network;
  Parameter sizes = message_size_parameter("8M", "Of a message; 0 keeps the largest figure of all sizes.");
  sizes.minimum = 0;
  return {
      .name = "ib-traffic",
      .summary = "RDMA bandwidth and latency between hosts, over InfiniBand or RoCE.",
      .scope = Scope::Group,
      .parameters = with_pattern_parameters(
          {
              expression_parameter("ib_dev", "0",
                                   "The adapter's index or name, as in mlx5_$LOCAL_RANK, or all."),
              flag("set_ib_devices",
                   "Local rank r takes item r of IB_DEVICES, or else the adapter with index r."),
              expression_parameter("gpu_dev", "",
                                   "The GPU that holds the data; unset means the local rank's."),
              expression_parameter("numa_dev", "", "The NUMA node to run on; unset means the adapter's."),
              {.name = "command",
               .fallback = "ib_write_bw",
               .help = "What to measure.",
               .is_list = true,
               .choices = {"ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_write_lat", "ib_read_lat",
                           "ib_send_lat"}},
              {.name = "direction",
               .help = "The client's memory and the server's; unset means GPUs if gpu_dev is set.",
               .is_list = true,
               .choices = {"gpu-to-gpu", "cpu-to-cpu", "cpu-to-gpu", "gpu-to-cpu"}},
              sizes,
              flag("bidirectional", "Send both ways at once; a bandwidth is then their sum."),
              iterations_parameter(),
              gid_parameter(),
              slow_below_parameter(),
              timeout_parameter(),
          },
          "one-to-one"),
      .metrics = {{"ib_{verb}_bw_{size}_{direction}_{round}_{pair}:{server}_{client}", "GB/s", Better::Higher,
                   "RDMA bandwidth", "The local rank follows.", Reporting::Once},
                  {"ib_{verb}_lat_{size}_{direction}_{round}_{pair}:{server}_{client}", "us", Better::Lower,
                   "RDMA latency", "Half a round trip, or a whole read; the local rank follows.",
                   Reporting::Once}},
      .check = check_pattern_parameters,
  };
}

}  // namespace sb
