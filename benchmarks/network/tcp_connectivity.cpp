#include "benchmarks/network/parameters.hpp"
#include "benchmarks/parameters.hpp"

namespace sb {

Descriptor describe_tcp_connectivity() {
  using enum ValueType;
  const auto metric = [](const std::string& name, std::string unit, Better better, std::string help) {
    return Metric{"{host}_" + name, std::move(unit), better, "TCP connections", std::move(help)};
  };
  return {
      .name = "tcp-connectivity",
      .summary = "Whether each host can open TCP connections to the others, and how long that takes.",
      .scope = Scope::Group,
      .parameters =
          {
              {.name = "hostfile",
               .type = Line,
               .help = "A hostfile or an inventory; unset means the run's hosts."},
              positive("port", 22, "Where something listens.", 65535),
              positive("count", 10, "Connections to each host."),
              network::timeout_parameter("1", "Seconds to wait for each."),
              {.name = "parallel",
               .type = Integer,
               .fallback = "-1",
               .help = "Hosts to try at once, up to 256; below 1 means 64."},
          },
      .metrics =
          {
              metric("successed_count", "", Better::Higher, "Connections made."),
              metric("failed_count", "", Better::Lower, "Connections refused or unanswered."),
              metric("success_rate", "%", Better::Higher, "The share that was made."),
              metric("time_{statistic}", "ms", Better::Neither, "Of those made: min, max and avg."),
          },
      .local_mode_spans_hosts_unless = "hostfile",
  };
}

}  // namespace sb
