#include "run/ledger.hpp"

#include "run/placement.hpp"

namespace sb {

Ledger::Ledger(const Plan& plan, Sink sink, std::span<const Envelope> earlier)
    : plan_(plan), sink_(std::move(sink)) {
  for (const Envelope& envelope : earlier) {
    const int host = envelope.host;
    std::visit(
        Overloaded{
            [&](const Result& result) {
              tasks_.emplace(host, result.task);
              (result.task.purpose == Purpose::Repeat ? repeats_ : steps_).emplace(host, result.task.step);
            },
            [&](const Lost&) { lost_.insert(host); },
            [&](const Trial& trial) { trials_[trial.step].push_back(trial); },
            [&](const StepEnded& ended) { ended_.insert(ended.step); },
            [](const auto& /*changes_nothing_ahead*/) {},
        },
        envelope.message);
  }
}

void Ledger::record_result(int host, Result result) const {
  if (plan_.steps[result.task.step].optional && result.outcome == Outcome::NotRun &&
      result.return_code == return_code::no_hardware) {
    leave_out(result);
  }
  sink_({host, std::move(result)});
}

void Ledger::record_for_each_rank(int host, const Hardware& hardware, int step, Result result) const {
  result.task.step = step;
  for (int rank = 0; rank < rank_count(plan_.steps[step], hardware); ++rank) {
    result.task.rank = plan_.steps[step].first_rank + rank;
    if (!had_result(host, result.task)) {
      record_result(host, result);
    }
  }
}

}  // namespace sb
