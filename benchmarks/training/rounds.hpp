#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/time.hpp"

// How training checks itself. It runs in rounds, each of which starts from the same seed.
namespace sb::training {

enum class Company { Alone, Group };

struct StepReport {
  /// From the step's start to the end of this rank's backward pass, and from there to the step's end.
  Seconds passes{0};
  Seconds rest{0};
  /// The whole step, on the slowest rank.
  Seconds slowest{0};
  double loss = 0;
  double first_logits_mean = 0;
  /// In a group, sums over the round so far: of the hashes of this rank's results, and of the mean gradients.
  std::uint64_t own_hash = 0;
  std::uint64_t shared_hash = 0;
};

struct RoundEnd {
  std::uint64_t results_hash = 0;
  std::uint64_t weights_hash = 0;
  bool overflowed = false;
};

class Learner {
 public:
  virtual ~Learner() = default;
  virtual void start_round(Company company) = 0;
  /// No more than the round has left.
  virtual std::vector<StepReport> step(int count) = 0;
  virtual RoundEnd end_round() = 0;
};

/// How often each hash came up.
using Counts = std::map<std::uint64_t, int>;

struct Findings {
  /// Of the rounds taken alone.
  Counts endings;
  /// Steps in the group in which this rank's results were not what the same weights gave it at other times.
  int odd_steps = 0;
  /// Of the weights after each round in the group, which all ranks must share.
  std::uint64_t replica_hash = 0;
  bool overflowed = false;

  int rounds() const;
  /// The most common ending, and the rounds that had another.
  std::uint64_t fingerprint() const;
  int odd_rounds() const;
};

/// NCCL does not promise the order of its sums, and one rank's error reaches all. So a step in a group is
/// compared only with those that came after the same mean gradients.
class Rounds {
 public:
  Rounds(Learner& learner, Company company) : learner_(learner), company_(company) {}

  /// Goes on for this many steps in the given company.
  std::vector<StepReport> run(std::int64_t steps);
  /// Ends the round at hand, and makes sure that there are rounds to compare.
  Findings finish();

 private:
  void round_alone();
  void note_group_step(const StepReport& step);
  void end_round(Company company);

  Learner& learner_;
  Company company_;
  int steps_left_ = 0;
  int group_rounds_ = 0;
  StepReport previous_;
  std::map<std::uint64_t, Counts> results_by_history_;
  Findings findings_;
};

/// What one rank's weights came to. Only ranks of one basis must agree.
struct Replica {
  std::uint64_t basis = 0;
  std::uint64_t hash = 0;
};

enum class Agreement {
  Agrees,    ///< With all its peers, or with most of them.
  Outvoted,  ///< Most of its peers share other weights.
  Split,     ///< There is no majority.
};

Agreement agreement_of(const Replica& own, const std::vector<Replica>& group);

}  // namespace sb::training
