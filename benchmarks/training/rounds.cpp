#include "benchmarks/training/rounds.hpp"

#include <algorithm>

#include "benchmarks/training/step_state.hpp"

namespace sb::training {
namespace {

const Counts::value_type& most_common(const Counts& counts) {
  return *std::ranges::max_element(counts, {}, &Counts::value_type::second);
}

int total(const Counts& counts) {
  int sum = 0;
  for (const auto& [hash, count] : counts) {
    sum += count;
  }
  return sum;
}

int odd_ones(const Counts& counts) {
  return total(counts) - most_common(counts).second;
}

}  // namespace

int Findings::rounds() const {
  return total(endings);
}

std::uint64_t Findings::fingerprint() const {
  return most_common(endings).first;
}

int Findings::odd_rounds() const {
  return odd_ones(endings);
}

std::vector<StepReport> Rounds::run(std::int64_t steps) {
  std::vector<StepReport> reports;
  while (std::ssize(reports) < steps) {
    if (steps_left_ == 0) {
      learner_.start_round(company_);
      steps_left_ = round_steps;
      previous_ = {};
    }
    const auto count = static_cast<int>(std::min<std::int64_t>(steps_left_, steps - std::ssize(reports)));
    for (const StepReport& step : learner_.step(count)) {
      reports.push_back(step);
      if (company_ == Company::Group) {
        note_group_step(step);
      }
    }
    steps_left_ -= count;
    if (steps_left_ == 0) {
      end_round(company_);
    }
  }
  return reports;
}

Findings Rounds::finish() {
  run(steps_left_);
  while (company_ == Company::Group && group_rounds_ < 2) {
    run(round_steps);
  }
  while (findings_.rounds() < 2) {
    round_alone();
  }
  for (const auto& [history, results] : results_by_history_) {
    findings_.odd_steps += odd_ones(results);
  }
  return findings_;
}

void Rounds::note_group_step(const StepReport& step) {
  ++results_by_history_[previous_.shared_hash][step.own_hash - previous_.own_hash];
  previous_ = step;
}

void Rounds::round_alone() {
  learner_.start_round(Company::Alone);
  learner_.step(round_steps);
  end_round(Company::Alone);
}

void Rounds::end_round(Company company) {
  const RoundEnd end = learner_.end_round();
  findings_.overflowed |= end.overflowed;
  if (company == Company::Alone) {
    ++findings_.endings[random_word(end.results_hash, end.weights_hash)];
  } else {
    ++group_rounds_;
    findings_.replica_hash = random_word(findings_.replica_hash, end.weights_hash);
  }
}

Agreement agreement_of(const Replica& own, const std::vector<Replica>& group) {
  Counts counts;
  for (const Replica& replica : group) {
    if (replica.basis == own.basis) {
      ++counts[replica.hash];
    }
  }
  const auto& [hash, count] = most_common(counts);
  if (2 * count <= total(counts)) {
    return Agreement::Split;
  }
  return hash == own.hash ? Agreement::Agrees : Agreement::Outvoted;
}

}  // namespace sb::training
