#include "run/resume.hpp"

#include <map>
#include <set>

#include "run/placement.hpp"

namespace sb {
namespace {

bool was_cut_short(const Result& result) {
  return result.outcome == Outcome::Interrupted ||
         (result.outcome == Outcome::NotRun && result.return_code == return_code::node_lost);
}

/// A task without its rank, on a host.
std::pair<int, TaskId> share_of(int host, TaskId task) {
  task.rank = 0;
  return {host, task};
}

class Sieve {
 public:
  explicit Sieve(const Plan& plan) : plan_(plan) {}

  void survey(const Envelope& envelope) {
    const int host = envelope.host;
    std::visit(Overloaded{
                   [&](const Hello& hello) { hardware_[host] = hello.hardware; },
                   [&](const Lost& lost) {
                     if (lost.host_to_blame && hardware_.contains(host)) {
                       lost_.insert(host);
                     }
                   },
                   [&](const Result& result) { survey(host, result); },
                   [&](const Trial& trial) {
                     for (const int member : trial.hosts) {
                       whole_shares_.insert(
                           {member, {.step = trial.step, .round = trial.round, .purpose = trial.purpose}});
                     }
                   },
                   [&](const StepEnded& ended) { ended_steps_.insert(ended.step); },
                   [](const auto& /*other*/) {},
               },
               envelope.message);
  }

  bool keeps(const Envelope& envelope) const {
    if (const auto* result = std::get_if<Result>(&envelope.message)) {
      return lost_.contains(envelope.host) || keeps(envelope.host, *result);
    }
    return std::holds_alternative<Lost>(envelope.message)
               ? lost_.contains(envelope.host)
               : !std::holds_alternative<Started>(envelope.message);
  }

 private:
  void survey(int host, const Result& result) {
    const Step& step = plan_.steps[result.task.step];
    const auto share = share_of(host, result.task);
    if (step.grouping == Grouping::WithinHost && !was_cut_short(result) &&
        (++ranks_ended_[share] == rank_count(step, hardware_[host]) || is_fault(result.outcome))) {
      whole_shares_.insert(share);
    }
  }

  bool keeps(int host, const Result& result) const {
    const Grouping grouping = plan_.steps[result.task.step].grouping;
    return whole_shares_.contains(share_of(host, result.task)) ||
           (!was_cut_short(result) &&
            (grouping == Grouping::None || ended_steps_.contains(result.task.step)));
  }

  const Plan& plan_;
  std::map<int, Hardware> hardware_;
  std::set<int> lost_;
  std::set<int> ended_steps_;
  std::map<std::pair<int, TaskId>, int> ranks_ended_;
  /// Hosts' shares of groups that have ended as a whole.
  std::set<std::pair<int, TaskId>> whole_shares_;
};

}  // namespace

std::vector<Envelope> finished_work(const Plan& plan, std::vector<Envelope> journal) {
  Sieve sieve(plan);
  for (const Envelope& envelope : journal) {
    sieve.survey(envelope);
  }
  std::vector<Envelope> kept;
  for (Envelope& envelope : journal) {
    if (sieve.keeps(envelope)) {
      kept.push_back(std::move(envelope));
    } else if (const auto* result = std::get_if<Result>(&envelope.message)) {
      // The task is run again, and that must not excuse wrong data.
      for (Problem problem :
           result->return_code == return_code::bad_result ? result->problems : std::vector<Problem>{}) {
        problem.text = plan.steps[result->task.step].name + ' ' + problem.text;
        kept.push_back({envelope.host, std::move(problem)});
      }
    }
  }
  return kept;
}

}  // namespace sb
