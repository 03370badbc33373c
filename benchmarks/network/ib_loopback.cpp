#include "benchmarks/network/parameters.hpp"

namespace sb {

Descriptor describe_ib_loopback() {
  return {
      .name = "ib-loopback",
      .summary = "RDMA bandwidth from an InfiniBand or RoCE adapter to itself, over its PCIe link.",
      .parameters =
          {
              {.name = "ib_index",
               .fallback = "0",
               .help = "The adapter's index or name, or all; the rank's item of IB_DEVICES wins over it."},
              {.name = "commands",
               .fallback = "write",
               .help = "Verbs to measure.",
               .is_list = true,
               .choices = {"write", "read", "send"}},
              network::message_size_parameter("", "Of a message; unset means the powers of two up to 8M."),
              network::iterations_parameter(),
              network::gid_parameter(),
              network::timeout_parameter(),
          },
      .metrics = {{"ib_{verb}_bw_{size}", "GB/s", Better::Higher, "RDMA loopback bandwidth",
                   "A colon and the adapter's index follow.", Reporting::Once}},
  };
}

}  // namespace sb
