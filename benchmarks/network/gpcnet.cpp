#include "benchmarks/network/parameters.hpp"

namespace sb {
namespace {

Parameter job_timeout() {
  return network::timeout_parameter("60", "Seconds without progress after which the MPI job has failed.");
}

}  // namespace

Descriptor describe_gpcnet_network_test() {
  return {
      .name = "gpcnet-network-test",
      .summary = "GPCNeT's MPI latency and bandwidth between hosts, on random rings and in collectives.",
      .scope = Scope::Group,
      .parameters = {job_timeout()},
      .metrics = {{"{test}_lat_{statistic}", "us", Better::Lower, "MPI latency",
                   "For rr_two-sided and rr_get: avg and 99%.", Reporting::Once},
                  {"multiple_allreduce_time_{statistic}", "us", Better::Lower, "MPI latency",
                   "Of one number: avg and 99%.", Reporting::Once},
                  {"{test}_bw_{statistic}", "MiB/s", Better::Higher, "MPI bandwidth",
                   "Sent by a rank in rr_two-sided, rr_two-sided+sync, nat_two-sided, rr_put and "
                   "multiple_alltoall: avg and 99%.",
                   Reporting::Once}},
      .takes_mca = true,
  };
}

Descriptor describe_gpcnet_network_load_test() {
  return {
      .name = "gpcnet-network-load-test",
      .summary = "How much GPCNeT's MPI tests slow down while four fifths of the hosts congest the network.",
      .scope = Scope::Group,
      .parameters = {job_timeout()},
      .metrics = {{"{test}_x_{statistic}", "", Better::Lower, "network congestion",
                   "Time under load over time alone, for rr_two-sided_lat, rr_two-sided+sync_bw and "
                   "multiple_allreduce: avg and 99%.",
                   Reporting::Once}},
      .takes_mca = true,
  };
}

}  // namespace sb
