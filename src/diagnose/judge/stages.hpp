#pragma once

#include <vector>

#include "diagnose/diagnosis.hpp"
#include "diagnose/judge/baseline_fit.hpp"
#include "diagnose/judge/scatter.hpp"

// The stages of judging one cohort without rules.
namespace sb {

struct Judging {
  const Fleet& fleet;
  const Standards& standards;
  const Cohort& cohort;
  /// Null if there is none for this hardware.
  const Baseline* baseline = nullptr;
  /// The chance of a false alarm that is allowed to each figure.
  double chance = 0;

  double tolerance(const Meaning& meaning) const {
    return shortfall_of_share(standards.tolerance, meaning.better);
  }
};

struct ColumnVerdict {
  Norm norm;
  /// The smallest shortfall that any of the comparisons would have shown.
  double least_bar = std::numeric_limits<double>::infinity();
  /// A fifth of the nodes or more beat the typical one by far, so the typical one may be the slow one.
  bool is_split = false;
  std::vector<Basis> bases;
  BaselineFit::Misfit misfit = BaselineFit::Misfit::None;
  std::vector<Deviation> deviations;
};

/// A value on the worse side of `limit` is slow, unless rounding or its own samples explain it.
class Limit {
 public:
  Limit(const Column& column, Basis basis, double expected, double bar);

  std::optional<Deviation> check(int node, int column, double value) const {
    const bool is_beyond = higher_is_better_ ? value < limit_ : value > limit_;
    return is_beyond ? deviation(node, column, value) : std::nullopt;
  }

 private:
  std::optional<Deviation> deviation(int node, int column, double value) const;

  const Column* column_;
  Basis basis_;
  double expected_;
  bool higher_is_better_;
  double limit_;
};

/// Against like nodes, the baseline and the reference; and flags, gaps and failure marks.
ColumnVerdict judge_column(const Judging& judging, int column);

/// Against the same figure of the node's other GPUs, NICs or disks. Adds to the family's verdicts.
void judge_siblings(const Judging& judging, std::span<const int> family, std::span<ColumnVerdict> verdicts);

/// Against the share of time that like parts lose to slow steps. Adds to the family's verdicts.
void judge_stalls(const Judging& judging, std::span<const int> family, std::span<ColumnVerdict> verdicts);

/// Real noise has long tails, so that among a thousand figures one is often off by chance.
void excuse_lone_figures(const Judging& judging, std::span<const ColumnVerdict> verdicts,
                         Deviations& deviations);

/// Figures that several hosts made together. Gives the number compared with anything.
int judge_groups(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

}  // namespace sb
