#include "benchmarks/network/parameters.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {
namespace {

std::vector<Parameter> tcp_parameters(std::string message_size, const std::vector<Parameter>& own) {
  std::vector<Parameter> parameters = {
      network::expression_parameter("interface", "",
                                    "As in eth$LOCAL_RANK; unset means the one that has the host's name."),
      network::message_size_parameter(std::move(message_size), "Of one write."),
      network::iterations_parameter(),
      network::timeout_parameter(),
  };
  parameters.insert(parameters.end(), own.begin(), own.end());
  return network::with_pattern_parameters(std::move(parameters), "ring");
}

}  // namespace

Descriptor describe_tcp_bw() {
  return {
      .name = "tcp-bw",
      .summary = "TCP bandwidth between hosts, in both directions, with every byte checked.",
      .scope = Scope::Group,
      .parameters = tcp_parameters(
          "128K", {positive("streams", 4, "Connections of each transfer, with a thread at each end.", 128),
                   flag("bidirectional", "Send both ways at once, and not in turn."),
                   network::slow_below_parameter()}),
      .metrics = {{"slowest_{size}_bw", "GB/s", Better::Higher, "TCP bandwidth",
                   "The slowest transfer of the group.", Reporting::Once},
                  {"link_{size}_bw_{round}_{pair}:{sender}_{receiver}", "GB/s", Better::Higher,
                   "TCP bandwidth", "One transfer; the local rank follows.", Reporting::Once}},
      .check = network::check_pattern_parameters,
  };
}

Descriptor describe_tcp_lat() {
  return {
      .name = "tcp-lat",
      .summary = "TCP latency between hosts: half the time of a message and its echo.",
      .scope = Scope::Group,
      .parameters = tcp_parameters("8", {}),
      .metrics = {{"slowest_{size}_lat", "us", Better::Lower, "TCP latency", "The slowest pair of the group.",
                   Reporting::Once},
                  {"link_{size}_lat_{round}_{pair}:{client}_{server}", "us", Better::Lower, "TCP latency",
                   "One pair; the local rank follows.", Reporting::Once}},
      .check = network::check_pattern_parameters,
  };
}

}  // namespace sb
