#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "benchmarks/network/tcp/socket.hpp"
#include "benchmarks/network/traffic/board.hpp"
#include "config/hosts.hpp"
#include "core/statistics.hpp"
#include "os/channel.hpp"

namespace sb {
namespace {

using namespace network;

struct Target {
  std::string name;
  /// Names or numbers; the first address that answers is the one tested.
  std::vector<std::string> addresses;
  std::vector<double> milliseconds;
  /// Why the latest attempt that failed did.
  std::string failure;
  /// False once its listener has let a connection wait in vain.
  bool accepts = true;
};

std::vector<Target> listed_targets(const std::string& path) {
  std::vector<Target> targets;
  for (const Host& host : read_host_file(path).hosts) {
    targets.push_back({host.name, {host.login.address.empty() ? host.name : host.login.address}});
  }
  return targets;
}

/// The hosts tell one another their addresses, because inventory names need not resolve on them.
std::vector<Target> group_targets(Context& context) {
  const Position& at = context.position();
  const std::vector<LocalAddress> own = local_addresses("");
  const std::string card = at.host + '\n' + to_text(offered_addresses(own, at.host));
  std::vector<Target> targets;
  for (const auto& [rank, text] : context.gather(at.local_rank == 0 ? card : "")) {
    const std::size_t name_end = text.find('\n');
    targets.push_back(
        {text.substr(0, name_end), addresses_to_try(addresses_from(text.substr(name_end)), own)});
  }
  return targets;
}

/// A connection is made before the listener accepts it. Callers that went straight on would overflow its
/// queue between them, and healthy hosts would miss connections.
bool wait_until_accepted(const os::FileDescriptor& connection) {
  constexpr Seconds patience{20};
  shutdown(connection.get(), SHUT_WR);
  pollfd greeting_or_end{.fd = connection.get(), .events = POLLIN};
  os::wait_for_any({&greeting_or_end, 1}, patience);
  return greeting_or_end.revents != 0;
}

void attempt(Target& target, std::vector<SocketAddress>& addresses, Seconds timeout) {
  for (const SocketAddress& address : addresses) {
    try {
      const Instant start = Clock::now();
      const os::FileDescriptor connection = connect_to(address, timeout);
      target.milliseconds.push_back(Seconds(Clock::now() - start).count() * 1e3);
      addresses = std::vector{address};
      target.accepts = target.accepts && wait_until_accepted(connection);
      return;
    } catch (const Fault& error) {
      target.failure = error.what();
    }
  }
}

void probe(Target& target, const Arguments& arguments, std::atomic<std::int64_t>& attempts) {
  std::vector<SocketAddress> addresses;
  try {
    for (const std::string& name : target.addresses) {
      std::ranges::copy(resolve(name, static_cast<int>(arguments.integer("port"))),
                        std::back_inserter(addresses));
    }
  } catch (const Fault& error) {
    target.failure = error.what();
    return;
  }
  const Seconds timeout(arguments.real("timeout"));
  for (std::int64_t left = arguments.integer("count"); left > 0; --left, ++attempts) {
    attempt(target, addresses, timeout);
  }
}

void probe_all(Context& context, std::vector<Target>& targets) {
  const std::int64_t parallel = context.arguments().integer("parallel");
  std::vector<std::future<void>> probers(
      std::min({parallel < 1 ? 64 : parallel, std::int64_t{256}, std::ssize(targets)}));
  std::atomic<std::size_t> taken = 0;
  std::atomic<std::int64_t> attempts = 0;
  // Each host starts elsewhere in the list, so that no listener has them all at once.
  const Position& at = context.position();
  const std::size_t first =
      at.node_count > 1 ? at.node_rank : std::hash<std::string>()(at.host) % targets.size();
  for (std::future<void>& prober : probers) {
    prober = std::async(std::launch::async, [&] {
      for (std::size_t i = taken++; i < targets.size(); i = taken++) {
        probe(targets[(first + i) % targets.size()], context.arguments(), attempts);
      }
    });
  }
  for (std::future<void>& prober : probers) {
    for (std::int64_t seen = attempts; prober.wait_for(Seconds(1)) != std::future_status::ready;) {
      if (std::exchange(seen, attempts) != attempts) {
        context.progress();
      }
    }
  }
  std::ranges::for_each(probers, &std::future<void>::get);
}

void report_figures(Context& context, const Target& target, std::int64_t count) {
  const std::vector<double>& times = target.milliseconds;
  context.report_value(target.name + "_successed_count", times.size());
  context.report_value(target.name + "_failed_count", count - std::ssize(times));
  context.report_value(target.name + "_success_rate", 100.0 * times.size() / count);
  if (!times.empty()) {
    context.report_value(target.name + "_time_min", std::ranges::min(times));
    context.report_value(target.name + "_time_max", std::ranges::max(times));
    context.report_value(target.name + "_time_avg", mean(times));
  }
}

/// A problem for each target that missed a connection, by its position.
std::map<int, Problem> failures_of(const std::vector<Target>& targets, const Arguments& arguments) {
  const std::int64_t count = arguments.integer("count");
  std::map<int, Problem> failures;
  for (int index = 0; index < std::ssize(targets); ++index) {
    const Target& target = targets[index];
    if (const std::int64_t missed = count - std::ssize(target.milliseconds); missed > 0) {
      failures[index] = {Severity::Fault,
                         fmt::format("failed {} of {} times: {}", missed, count, target.failure),
                         "Check the route, the firewall and the service on that port.",
                         fmt::format("connection to {} port {}", target.name, arguments.integer("port"))};
    }
  }
  return failures;
}

/// A host that none of several others reaches is at fault itself, and they are not.
void blame_within_group(Context& context, const std::vector<Target>& targets,
                        std::map<int, Problem>& failures) {
  const int self = context.position().node_rank;
  const auto hosts = static_cast<int>(targets.size());
  Notices own;
  for (const auto& [target, problem] : failures) {
    if (target != self) {
      own[self * hosts + target] = "";
    }
  }
  std::vector<int> missed_by(hosts);
  for (const auto& [number, nothing] : swap_notices(context, own)) {
    ++missed_by[number % hosts];
  }
  const auto is_unreachable = [&](int host) { return hosts > 2 && missed_by[host] == hosts - 1; };
  for (auto& [target, problem] : failures) {
    if (target != self && is_unreachable(target) && !is_unreachable(self)) {
      problem.severity = Severity::Note;
      problem.advice = fmt::format("The fault is with {}, which nobody reached.", targets[target].name);
    }
  }
  if (is_unreachable(self)) {
    failures[self] = {Severity::Fault, fmt::format("was reached by none of the {} other hosts", hosts - 1),
                      "Check its firewall and the service on that port.",
                      fmt::format("port {}", context.arguments().integer("port"))};
  }
}

}  // namespace

void run_tcp_connectivity(Context& context) {
  constexpr const char* superbench_hostfile = "/root/hostfile";
  const Arguments& arguments = context.arguments();
  const bool in_group = !arguments.given("hostfile") && context.position().node_count > 1;
  std::error_code unreadable;
  if (!in_group && !arguments.given("hostfile") &&
      !std::filesystem::exists(superbench_hostfile, unreadable)) {
    throw NoHardware("it knows no other host: run it on several, or give it a hostfile");
  }
  std::vector<Target> targets =
      in_group
          ? group_targets(context)
          : listed_targets(arguments.given("hostfile") ? arguments.text("hostfile") : superbench_hostfile);
  probe_all(context, targets);
  for (const Target& target : targets) {
    report_figures(context, target, arguments.integer("count"));
  }

  std::map<int, Problem> failures = failures_of(targets, arguments);
  if (in_group) {
    blame_within_group(context, targets, failures);
  }
  for (auto& [target, problem] : failures) {
    // One dead host in the list must not make all that try it faulty.
    if (!in_group && failures.size() < targets.size()) {
      problem.severity = Severity::Unverified;
    }
    context.report_problem(problem, return_code::failed);
  }
}

}  // namespace sb
