#include "run/team.hpp"

#include <algorithm>

namespace sb {

bool fails_with_partners(const Descriptor& benchmark) {
  return benchmark.scope == Scope::Group ||
         std::ranges::count(benchmark.metrics, MetricRole::GroupPace, &Metric::role) > 0;
}

Team::Team(const Descriptor& benchmark, Trial trial, std::vector<Rendezvous::Member> members)
    : benchmark_(benchmark),
      trial_(std::move(trial)),
      rendezvous_(std::move(members)),
      unsettled_(rendezvous_.members().size()) {}

void Team::settle(int host, Result& result) {
  --unsettled_;
  if (result.outcome == Outcome::Passed) {
    std::ranges::for_each(result.readings, [&](const Reading& reading) { note_figure(reading); });
    return;
  }
  if (cancel_ && result.outcome == Outcome::Failed && result.return_code != return_code::bad_result) {
    result.problems.clear();
    conclude(result, cancel_->outcome, cancel_->return_code, cancel_->reason);
  }
  note_hang(host, result);
  failures_.push_back({host, result.task, result.outcome, result.return_code});
}

void Team::note_hang(int host, Result& result) {
  const bool out_of_time = result.return_code == return_code::timed_out;
  if (out_of_time && !absent_) {
    absent_ = rendezvous_.absentees();
    absent_names_ = rendezvous_.names_of(*absent_);
  }
  if (!absent_ || absent_->empty() || (!out_of_time && result.outcome != Outcome::Abandoned)) {
    return;
  }
  if (!result.problems.empty()) {
    result.problems.pop_back();
  }
  if (absent_->contains({host, result.task}) && (result.outcome == Outcome::TimedOut || !out_of_time)) {
    conclude(result, Outcome::TimedOut, return_code::timed_out,
             "hung: it did not arrive where the rest of its group waited for it",
             "Read the node's sb-bench.log and its kernel log.");
  } else {
    conclude(result, Outcome::Abandoned, return_code::group_failed,
             "ran out of time while it waited for " + absent_names_);
  }
}

/// Groups are compared by the best value of the benchmark's first throughput, or else of its first time.
void Team::note_figure(const Reading& reading) {
  const Metric* metric = find_metric(benchmark_, reading.metric);
  if (metric == nullptr || metric->better == Better::Neither) {
    return;
  }
  const bool is_first =
      compared_ == nullptr || std::pair(metric->better, metric) < std::pair(compared_->better, compared_);
  const bool is_best =
      metric == compared_ &&
      (metric->better == Better::Higher ? reading.value > trial_.figure : reading.value < trial_.figure);
  if (is_first || is_best) {
    compared_ = metric;
    trial_.metric = reading.metric;
    trial_.figure = reading.value;
  }
}

template <class Test>
std::vector<int> Team::hosts_where(Test test) const {
  std::set<int> hosts;
  for (const Ending& ending : failures_) {
    if (test(ending)) {
      hosts.insert(ending.host);
    }
  }
  return {hosts.begin(), hosts.end()};
}

std::optional<Trial> Team::trial() const {
  const auto ended_as = [&](Outcome outcome) {
    return hosts_where([&](const Ending& ending) { return ending.outcome == outcome; });
  };
  const auto as = [&](TrialOutcome outcome, std::vector<int> blamed) {
    Trial trial = trial_;
    trial.outcome = outcome;
    trial.blamed = std::move(blamed);
    return trial;
  };
  if (failures_.empty()) {
    return trial_;
  }
  if (!ended_as(Outcome::Interrupted).empty()) {
    return std::nullopt;
  }
  const std::vector<int> crashed = ended_as(Outcome::Crashed);
  if (!lost_.empty() || (had_outage_ && fails_with_partners(benchmark_) && crashed.empty())) {
    return as(TrialOutcome::Spoiled, {lost_.begin(), lost_.end()});
  }
  const bool hang_is_plain = absent_ && !absent_->empty();
  for (const std::vector<int>& named :
       {crashed, hang_is_plain ? ended_as(Outcome::TimedOut) : std::vector<int>{}}) {
    // When most hosts went the same way, that points at none of them.
    if (!named.empty() && 2 * named.size() <= trial_.hosts.size()) {
      return as(TrialOutcome::Spoiled, named);
    }
  }
  if (std::vector<int> faulty = hosts_where([](const Ending& ending) { return is_fault(ending.outcome); });
      !faulty.empty()) {
    return as(fails_with_partners(benchmark_) ? TrialOutcome::Failed : TrialOutcome::Spoiled,
              std::move(faulty));
  }
  std::vector<int> unable = hosts_where([](const Ending& ending) {
    return ending.outcome == Outcome::NotRun && ending.return_code != return_code::group_failed;
  });
  const bool all_only_waited = unable.empty() && absent_;
  return as(all_only_waited ? TrialOutcome::Spoiled : TrialOutcome::NotRun, std::move(unable));
}

std::vector<std::pair<int, TaskId>> Team::victims(const Trial& trial) const {
  std::vector<std::pair<int, TaskId>> victims;
  const bool has_cause = trial.outcome == TrialOutcome::Spoiled ||
                         (trial.outcome == TrialOutcome::NotRun && !trial.blamed.empty());
  for (const Ending& ending : failures_) {
    if (has_cause && ending.return_code != return_code::bad_result &&
        !std::ranges::binary_search(trial.blamed, ending.host)) {
      victims.emplace_back(ending.host, ending.task);
    }
  }
  return victims;
}

}  // namespace sb
