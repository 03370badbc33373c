#include "benchmarks/training/rounds.hpp"

#include <algorithm>

#include "benchmarks/training/step_state.hpp"

namespace sb::training {
namespace {

using Counts = std::map<std::uint64_t, int>;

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

}  // namespace

int Findings::rounds() const {
  return total(endings);
}

std::uint64_t Findings::fingerprint() const {
  return most_common(endings).first;
}

int Findings::odd_rounds() const {
  return rounds() - most_common(endings).second;
}

std::vector<StepReport> Rounds::run(std::int64_t steps) {
  constexpr int group_rounds_between_checks = 8;
  std::vector<StepReport> reports;
  while (std::ssize(reports) < steps) {
    if (steps_left_ == 0) {
      if (company_ == Company::Group && group_rounds_++ % group_rounds_between_checks == 0) {
        round_alone();
      }
      learner_.start_round(company_);
      steps_left_ = round_steps;
    }
    const auto count = static_cast<int>(std::min<std::int64_t>(steps_left_, steps - std::ssize(reports)));
    std::ranges::copy(learner_.step(count), std::back_inserter(reports));
    steps_left_ -= count;
    if (steps_left_ == 0) {
      end_round(company_);
    }
  }
  return reports;
}

Findings Rounds::finish() {
  run(steps_left_);
  while (findings_.rounds() < 2) {
    round_alone();
  }
  return findings_;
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
