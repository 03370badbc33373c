#include "run/joint_step.hpp"

#include <algorithm>
#include <utility>

#include "benchmarks/catalogue.hpp"
#include "run/conclusions.hpp"
#include "run/team.hpp"

namespace sb {
namespace {

constexpr int most_search_rounds = 60;
/// If nothing has worked by then, the cause is common to all hosts, and each round may cost a timeout.
constexpr int most_rounds_without_success = 4;
/// A benchmark that runs for long, such as one of storage, leaves room for few rounds or none.
constexpr std::chrono::minutes most_search_time{15};
constexpr int most_make_up_rounds = 8;
/// A host that hangs would otherwise cost each round of the pattern a timeout.
constexpr int most_strikes = 2;

HostGroup sorted(HostGroup hosts) {
  std::ranges::sort(hosts);
  return hosts;
}

}  // namespace

JointStep::JointStep(const Plan& plan, int step, std::set<int> hosts, std::vector<Round> planned,
                     std::vector<Trial> earlier)
    : plan_(plan),
      step_(step),
      benchmark_(benchmark_named(plan.steps[step].benchmark)),
      hosts_(std::move(hosts)),
      planned_(std::move(planned)),
      group_size_(planned_.front().front().size()) {
  // With other hosts than before, the rounds are others too, and need numbers of their own.
  bool same_rounds = true;
  for (Trial& trial : earlier) {
    if (trial.purpose == Purpose::Search) {
      search_rounds_ = std::max(search_rounds_, trial.round + 1);
    } else {
      same_rounds = same_rounds && (trial.round >= std::ssize(planned_) ||
                                    std::ranges::count(planned_[trial.round], trial.hosts) > 0);
      first_unused_ = std::max(first_unused_, trial.round + 1);
      done_earlier_.insert(sorted(trial.hosts));
    }
    add(std::move(trial));
  }
  next_number_ = same_rounds ? 0 : first_unused_;
}

void JointStep::add(Trial trial) {
  const bool is_users_verdict = trial.outcome == TrialOutcome::Spoiled && !fails_with_partners(benchmark_);
  for (const int host : trial.outcome == TrialOutcome::Failed ? std::vector<int>{} : trial.blamed) {
    // A user's own check may fail for its partner, so it runs in every group of the pattern.
    strikes_[host] = is_users_verdict ? 1 : strikes_[host] + 1;
  }
  trials_.push_back(std::move(trial));
}

int JointStep::unused_round() const {
  return std::max(next_number_, first_unused_);
}

bool JointStep::needs_outside_opinion() const {
  return trials_.size() == 1 && next_planned_ == planned_.size() && trials_.front().figure &&
         trials_.front().outcome == TrialOutcome::Passed && group_size_ > 2;
}

std::optional<JointStep::NextRound> JointStep::next_round() {
  if (auto round = next_planned_round()) {
    return round;
  }
  next_number_ = unused_round();
  const GroupEvidence known = evidence();
  Inquiry inquiry = search(known);
  if (!inquiry.next.empty() && may_search_on(known)) {
    return NextRound{search_rounds_++, Purpose::Search, std::move(inquiry.next)};
  }
  if (Round groups = make_up_round(known, inquiry);
      !groups.empty() && make_up_rounds_ < most_make_up_rounds) {
    ++make_up_rounds_;
    return NextRound{next_number_++, Purpose::Planned, std::move(groups)};
  }
  return std::nullopt;
}

std::optional<JointStep::NextRound> JointStep::next_planned_round() {
  if (next_planned_ == planned_.size()) {
    return std::nullopt;
  }
  Round groups = std::move(planned_[next_planned_++]);
  const auto is_out = [&](int host) {
    return !hosts_.contains(host) || (strikes_.contains(host) && strikes_.at(host) >= most_strikes);
  };
  for (HostGroup& group : groups) {
    if (std::ranges::any_of(group, is_out) || done_earlier_.contains(sorted(group))) {
      group.clear();
    }
  }
  return NextRound{next_number_++, Purpose::Planned, std::move(groups)};
}

GroupEvidence JointStep::evidence() const {
  const auto measured =
      std::ranges::find_if(trials_, [](const Trial& trial) { return trial.figure.has_value(); });
  const Metric* metric = measured == trials_.end() ? nullptr : find_metric(benchmark_, measured->metric);
  return {trials_, metric != nullptr ? metric->better : Better::Higher, first_is_slow_};
}

Inquiry JointStep::search(const GroupEvidence& evidence) const {
  std::set<int> available = hosts_;
  std::erase_if(available, [&](int host) { return strikes_.contains(host); });
  return inquire(evidence, available);
}

bool JointStep::may_search_on(const GroupEvidence& evidence) const {
  const bool any_success =
      std::ranges::any_of(hosts_, [&](int host) { return evidence.is_known_good(host); });
  return search_rounds_ < (any_success ? most_search_rounds : most_rounds_without_success) &&
         (search_rounds_ + 1) * longest_pass_ <= most_search_time;
}

std::set<int> JointStep::blameless_hosts(const Inquiry& inquiry) const {
  std::set<int> hosts = hosts_;
  std::erase_if(hosts, [&](int host) { return strikes_.contains(host); });
  for (const Culprit& culprit : inquiry.culprits) {
    std::ranges::for_each(culprit.hosts, [&](int host) { hosts.erase(host); });
  }
  return hosts;
}

std::vector<int> JointStep::hosts_in_need(const GroupEvidence& evidence, const Inquiry& inquiry) const {
  std::set<int> hosts = blameless_hosts(inquiry);
  for (const Trial& trial : trials_) {
    const bool spoiled = trial.outcome == TrialOutcome::Spoiled ||
                         (trial.outcome == TrialOutcome::NotRun && !trial.blamed.empty());
    if (trial.purpose != Purpose::Planned || spoiled) {
      continue;
    }
    for (const int host : trial.hosts) {
      // A culprit's slowness can hide another's.
      if (!inquiry.explained.contains(&trial) ||
          (trial.outcome == TrialOutcome::Passed && evidence.is_known_good(host))) {
        hosts.erase(host);
      }
    }
  }
  return {hosts.begin(), hosts.end()};
}

Round JointStep::make_up_round(const GroupEvidence& evidence, const Inquiry& inquiry) const {
  std::vector<int> queue = hosts_in_need(evidence, inquiry);
  const std::size_t needy = queue.size();
  const std::set<int> blameless = blameless_hosts(inquiry);
  std::ranges::set_difference(blameless, std::vector(queue), std::back_inserter(queue));
  const std::size_t size = std::min(group_size_, queue.size());
  Round groups;
  for (std::size_t first = 0;
       size >= std::min<std::size_t>(2, group_size_) && first < needy && first + size <= queue.size();
       first += size) {
    const std::span group = std::span(queue).subspan(first, size);
    std::ranges::sort(group, {}, [&](int host) -> const std::string& { return plan_.hosts[host]; });
    groups.emplace_back(group.begin(), group.end());
  }
  return groups;
}

std::vector<Envelope> JointStep::conclusions(const std::map<int, int>& ranks_by_host) const {
  const GroupEvidence known = evidence();
  return conclude_search({plan_, step_, trials_, known, search(known), hosts_, ranks_by_host});
}

std::vector<int> JointStep::unmeasured_hosts() const {
  const GroupEvidence known = evidence();
  return hosts_in_need(known, search(known));
}

}  // namespace sb
