#include "benchmarks/network/traffic/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "benchmarks/network/traffic/board.hpp"

namespace sb::network {

namespace {

/// With both ways at once, that of the slower.
std::optional<double> bandwidth_of(std::span<const TransferResult> ways, const Traffic& traffic) {
  Seconds slowest{0};
  for (const TransferResult& way : ways) {
    if (way.ending != Ending::Measured) {
      return std::nullopt;
    }
    slowest = std::max(slowest, way.estimate.per_iteration);
  }
  return traffic.message_bytes / slowest.count();
}

void add_transfers(std::vector<Transfer>& transfers, int server, int client, const Traffic& traffic) {
  transfers.push_back({.server = server, .client = client});
  if (traffic.bidirectional) {
    transfers.push_back({.server = client, .client = server, .reversed = true});
  }
}

/// Its pairs then share adapters, and their bandwidths say little of any one.
bool has_a_host_twice(const PairRound& round) {
  std::set<int> hosts;
  for (const Pair& pair : round) {
    hosts.insert({pair.server, pair.client});
  }
  return hosts.size() < 2 * round.size();
}

}  // namespace

Engine::Engine(Context& context, const std::string& device) : context_(context) {
  const Position& at = context.position();
  Notices own;
  if (at.local_rank == 0) {
    own[at.group_size + at.group_rank] = at.host;
  }
  if (!device.empty()) {
    own[at.group_rank] = device;
  }
  devices_.resize(at.group_size);
  for (auto& [number, text] : swap_notices(context, own)) {
    (number < at.group_size ? devices_[number] : hosts_.emplace_back()) = std::move(text);
  }
  if (hosts_.empty()) {
    hosts_ = {at.host};
  }
}

std::vector<PairFigure> Engine::run(const PairRound& round, const Traffic& traffic) {
  const auto ranks_per_host = static_cast<int>(devices_.size() / hosts_.size());
  std::vector<Transfer> transfers;
  std::vector<PairFigure> planned;
  for (int pair = 0; pair < std::ssize(round); ++pair) {
    for (int local_rank = 0; local_rank < ranks_per_host; ++local_rank) {
      const int server = round[pair].server * ranks_per_host + local_rank;
      const int client = round[pair].client * ranks_per_host + local_rank;
      if (gives_up(server, client)) {
        continue;
      }
      planned.push_back({pair, local_rank});
      add_transfers(transfers, server, client, traffic);
    }
  }
  const std::vector<TransferResult> results = run_transfers(transfers, traffic);

  std::vector<PairFigure> figures;
  const std::size_t ways = traffic.bidirectional ? 2 : 1;
  const bool comparable = traffic.compared && !has_a_host_twice(round);
  for (std::size_t i = 0; i < planned.size(); ++i) {
    const std::span own = std::span(results).subspan(i * ways, ways);
    if (const std::optional<double> bandwidth = bandwidth_of(own, traffic)) {
      PairFigure& figure = figures.emplace_back(planned[i]);
      figure.forth = own.front().estimate;
      figure.back = traffic.bidirectional ? std::optional(own.back().estimate) : std::nullopt;
      if (comparable) {
        speeds_.push_back({transfers[i * ways].server, transfers[i * ways].client, *bandwidth});
      }
    }
  }
  return figures;
}

void Engine::report_slow_parts(Traffic traffic) {
  // Below this the CPU sets the pace. Under a mode's pattern, sb itself searches among the groups.
  constexpr std::int64_t smallest_compared = 64 << 10;
  const std::vector<Speed> speeds = std::exchange(speeds_, {});
  if (speeds.empty() || traffic.message_bytes < smallest_compared || context_.position().pattern_group) {
    return;
  }
  traffic.sampling.count.reset();
  traffic.sampling.duration.reset();
  const auto measure_alone = [&](const Speed& speed) {
    std::vector<Transfer> transfers;
    add_transfers(transfers, speed.server, speed.client, traffic);
    return bandwidth_of(run_transfers(transfers, traffic), traffic);
  };
  const int self = context_.position().group_rank;
  for (const auto& [rank, proof, usual] :
       find_slow_parts(speeds, context_.arguments().real("slow_below") / 100, measure_alone)) {
    const std::string part = rank ? devices_[*rank] : link_name({proof.server, proof.client});
    const bool is_ours = rank ? rank == self : proof.server == self || proof.client == self;
    if (is_ours && said_.insert("slow " + part).second) {
      context_.report_problem(
          {Severity::Fault,
           fmt::format("gave {:.3g} GB/s{} where {:.3g} GB/s is usual, also with no other traffic",
                       proof.bytes_per_second / 1e9, rank ? " or less with several partners" : "",
                       usual / 1e9),
           rank ? "Check the adapter's link speed, PCIe width, cable and switch port."
                : "Check the cables, ports and switches between the two.",
           part});
    }
  }
}

std::vector<TransferResult> Engine::run_transfers(std::span<const Transfer> transfers,
                                                  const Traffic& traffic) {
  std::vector<TransferResult> results = run_heat(context_, transfers, traffic);
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    note(transfers[i], results[i]);
  }
  return results;
}

bool Engine::gives_up(int server, int client) {
  constexpr int enough_witnesses = 3;
  const auto is_hopeless = [&](int rank) {
    return !worked_.contains(rank) && std::ranges::count_if(failures_[rank], [&](const auto& failure) {
                                        return worked_.contains(failure.first);
                                      }) >= enough_witnesses;
  };
  if (failures_[server].contains(client)) {
    return true;
  }
  if (!is_hopeless(server) && !is_hopeless(client)) {
    return false;
  }
  const int self = context_.position().group_rank;
  if ((self == server || self == client) && !is_hopeless(self)) {
    absent_partners_.insert(self == server ? client : server);
  }
  return true;
}

void Engine::note(const Transfer& transfer, const TransferResult& result) {
  const int self = context_.position().group_rank;
  const bool witnessed = result.witness == self;
  const bool is_ours = transfer.server == self || transfer.client == self;
  took_part_ = took_part_ || is_ours;
  switch (result.ending) {
    case Ending::Measured:
      worked_.insert({transfer.server, transfer.client});
      break;
    case Ending::Failed: {
      const Problem problem{Severity::Fault, "failed: " + result.trouble,
                            transfer.client == transfer.server
                                ? "Check the kernel log, reset the part and test again."
                                : "Check the cable, the switch port and the firewall at both ends.",
                            link_name(transfer)};
      failures_[transfer.server].emplace(transfer.client, problem);
      failures_[transfer.client].emplace(transfer.server, problem);
      break;
    }
    case Ending::WrongData:
      if (witnessed && said_.insert(link_name(transfer)).second) {
        context_.wrong_data("delivered wrong data: " + result.trouble, link_name(transfer));
      }
      break;
    case Ending::NotSetUp:
      if (!witnessed && is_ours) {
        absent_partners_.insert(result.witness);
      } else if (witnessed && said_.insert(result.trouble).second) {
        context_.report_problem(
            result.own_fault
                ? Problem{Severity::Fault, result.trouble, "Check its cable and driver.", devices_[self]}
                : Problem{Severity::Unverified, "could not run: " + result.trouble, "", devices_[self]},
            result.own_fault ? return_code::failed : return_code::not_available);
      }
      break;
  }
}

void Engine::report_failures() {
  const int self = context_.position().group_rank;
  const bool cleared = worked_.contains(self);
  for (auto [partner, problem] : failures_[self]) {
    if (is_cut_off(self)) {
      problem.text = fmt::format("reached none of its {} partners; the {} {}", failures_[self].size(),
                                 problem.part, problem.text);
      problem.part = devices_[self];
      problem.advice = "Check its cable, its switch port and its firewall.";
      context_.report_problem(problem);
      break;
    }
    if (cleared && is_cut_off(partner)) {
      problem.severity = Severity::Note;
      problem.advice = fmt::format("The fault is with {}, which reached nobody.", name_of(partner));
    }
    context_.report_problem(problem);
  }
  if (!took_part_ && absent_partners_.empty()) {
    const bool by_choice = context_.arguments().given("hostfile") || context_.arguments().given("config");
    context_.report_problem(
        {by_choice ? Severity::Note : Severity::Unverified, "was in none of the pairs",
         by_choice ? "" : "Check that the 'ibnetdiscover' file shows its adapter, and a partner for it.",
         devices_[self]},
        return_code::not_available);
  }
  for (const int partner : absent_partners_) {
    context_.report_problem(
        {.severity = cleared ? Severity::Note : Severity::Unverified,
         .text = fmt::format("was not measured with {}, which could not take part", name_of(partner)),
         .part = devices_[self]},
        return_code::group_failed);
  }
}

bool Engine::is_cut_off(int rank) const {
  return !worked_.contains(rank) && failures_.at(rank).size() > 1;
}

std::string Engine::name_of(int rank) const {
  const std::string& host = hosts_[rank / (devices_.size() / hosts_.size())];
  return devices_[rank].empty() ? host : fmt::format("{} {}", host, devices_[rank]);
}

std::string Engine::link_name(const Transfer& transfer) const {
  if (transfer.client == transfer.server) {
    return devices_[transfer.client];
  }
  return fmt::format("link from {} to {}", name_of(transfer.client), name_of(transfer.server));
}

}  // namespace sb::network
