#include "run/group_evidence.hpp"

#include <algorithm>
#include <cmath>

namespace sb {
namespace {

constexpr double least_throughput_loss = 0.10;
/// Latency differs with the number of hops, so it takes one and a half times as much to be slow.
constexpr double least_latency_loss = 1.0 / 3;
constexpr double most_noise = 0.5;

/// The value that this share of the sorted values lies below. Between two, it is the higher.
double at_share(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<std::size_t>(std::ceil(share * static_cast<double>(sorted.size() - 1)))];
}

}  // namespace

GroupEvidence::GroupEvidence(std::span<const Trial> trials, Better better, bool first_is_slow)
    : better_(better) {
  set_standards(trials);
  for (const Trial& trial : trials) {
    if (trial.outcome != TrialOutcome::Passed && trial.outcome != TrialOutcome::Failed) {
      continue;
    }
    HostGroup hosts = trial.hosts;
    std::ranges::sort(hosts);
    Tally& tally = groups_[std::move(hosts)];
    const auto standard = standards_.find(trial.hosts.size());
    const bool slow = trial.figure && standard != standards_.end() &&
                      as_speed(*trial.figure) < standard->second.floor * standard->second.expected;
    if (trial.outcome == TrialOutcome::Failed || slow || (first_is_slow && &trial == trials.data())) {
      bad_.insert(&trial);
      tally.bad.push_back(&trial);
    } else {
      ++tally.good;
    }
    for (const int host : trial.hosts) {
      hosts_[host].good += is_bad(trial) ? 0 : 1;
      if (is_bad(trial) && trial.hosts.size() == 2) {
        hosts_[host].bad_pairs.push_back(&trial);
      }
    }
  }
}

/// One bad host spoils many groups, so the standard and its noise come from the upper quarter. A search
/// measures mostly suspects, so only its best counts, and only for a size that the pattern hardly has.
void GroupEvidence::set_standards(std::span<const Trial> trials) {
  std::map<std::size_t, std::vector<double>> planned;
  std::map<std::size_t, std::vector<double>> searched;
  for (const Trial& trial : trials) {
    if (trial.outcome == TrialOutcome::Passed && trial.figure) {
      (trial.purpose == Purpose::Search ? searched : planned)[trial.hosts.size()].push_back(
          as_speed(*trial.figure));
    }
  }
  for (auto& [size, speeds] : searched) {
    if (std::vector<double>& few = planned[size]; few.size() < 2) {
      few.push_back(std::ranges::max(speeds));
    }
  }
  const double least_loss = better_ == Better::Higher ? least_throughput_loss : least_latency_loss;
  for (auto& [size, speeds] : planned) {
    std::ranges::sort(speeds);
    const double expected = at_share(speeds, 0.75);
    // With few groups, the gap at the top is as likely to be a fault as noise.
    const double noise = speeds.size() >= 8 ? 4 * (at_share(speeds, 0.95) / expected - 1) : 0;
    standards_[size] = {expected, 1 - std::clamp(noise, least_loss, most_noise)};
  }
}

const GroupEvidence::Tally* GroupEvidence::tally_of(HostGroup hosts) const {
  std::ranges::sort(hosts);
  const auto found = groups_.find(hosts);
  return found == groups_.end() ? nullptr : &found->second;
}

const GroupEvidence::HostTally& GroupEvidence::tally_of(int host) const {
  static const HostTally untested;
  const auto found = hosts_.find(host);
  return found == hosts_.end() ? untested : found->second;
}

std::optional<double> GroupEvidence::expected_of(const Trial& trial) const {
  const auto standard = standards_.find(trial.hosts.size());
  return standard == standards_.end() ? std::nullopt : std::optional(as_speed(standard->second.expected));
}

}  // namespace sb
