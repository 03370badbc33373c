#pragma once

#include <functional>
#include <span>

#include "benchmarks/storage/mlperf/dataset.hpp"
#include "benchmarks/storage/mlperf/run_record.hpp"

namespace sb::mlperf {

/// What one rank did in the epochs so far.
struct RankTotals {
  double bytes = 0;
  double samples = 0;
  double seconds = 0;
  /// Seconds that an accelerator waited for its own data, on average.
  double waited = 0;
  /// Seconds that a reader lost to the ranks' exchange of times, on average.
  double held_back = 0;
};

/// This rank's emulated accelerators. All ranks of the group call each function together.
class Trainer {
 public:
  Trainer(Context& context, const Recipe& recipe, std::int64_t files);

  /// `number` counts from 1. Only the first rank gets the loads and the checkpoint.
  Epoch train(std::int64_t number);
  const RankTotals& totals() const { return totals_; }

 private:
  Epoch run_steps(std::vector<std::vector<std::string>> shares);
  Period write_checkpoint(std::int64_t epoch);

  Context& context_;
  const Recipe& recipe_;
  Dataset dataset_;
  std::int64_t own_accelerators_;
  std::int64_t all_accelerators_;
  std::int64_t steps_;
  std::function<void(std::span<char>)> inspect_;
  RankTotals totals_;
};

inline std::int64_t accelerators_of_a_rank(const Context& context) {
  return context.arguments().optional_integer("num_accelerators").value_or(1);
}

}  // namespace sb::mlperf
