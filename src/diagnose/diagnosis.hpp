#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnose/baseline.hpp"
#include "diagnose/fleet.hpp"
#include "diagnose/reference.hpp"
#include "diagnose/rules/rule.hpp"

namespace sb {

/// The values are the exit codes.
enum class Verdict { Healthy = 0, Faulty = 1, CouldNotTell = 2 };

std::string_view to_string(Verdict verdict);
Verdict verdict_from(std::span<const Problem> problems);

/// What figures are held to.
struct Standards {
  /// Where there are rules, they alone judge the figures.
  std::vector<Rule> rules;
  std::optional<Baseline> baseline;
  std::vector<Reference> references;
  /// The GPU model of nodes whose results do not name theirs.
  std::string gpu_model;
  /// A smaller shortfall than this share does not matter.
  double tolerance = 0.05;
};

/// The first that a figure falls short of is the one told.
enum class Basis : std::uint8_t { Fleet, Baseline, Reference, Siblings, None };

/// One value of one node that is not as it should be. It is small, since a wrong baseline makes millions.
struct Deviation {
  enum class Kind : std::uint8_t {
    Slow,
    BrokeRule,
    /// A return code, pass flag or error count tells of a failure.
    Failed,
    /// NaN, or the mark -1.
    NoMeasurement,
    Missing,
    /// It looks slow, but its own samples scatter by more than that.
    Unsure,
    Stalls,
  };

  int node = 0;
  /// Unset where a rule is about no one metric.
  std::optional<int> column;
  Kind kind = Kind::Slow;
  Basis basis = Basis::None;
  double expected = absent;
  std::optional<std::int16_t> rule;
  /// For a missing metric without a column: which of the rule's patterns found none.
  std::int16_t pattern = 0;
  /// False for a stored rule's, which only adds to a count.
  bool counts = true;
};

/// What is wrong with one part for one cause, however many figures show it.
struct Finding {
  /// Unset for one about the run as a whole.
  std::optional<int> node;
  /// A few words under which like findings are listed.
  std::string cause;
  Problem problem;
  std::vector<int> columns;
  /// It stands for deviations from rules, which have details of their own in SuperBench's table.
  bool by_rule = false;
};

/// Which rule gave a column its place in SuperBench's table.
struct RuledColumn {
  int column = 0;
  int rule = 0;
  /// Set where the rule works on the variance from it.
  std::optional<double> baseline;
};

struct Diagnosis {
  /// By node, then by kind and basis.
  std::vector<Deviation> deviations;
  /// Those about the run first, then by node.
  std::vector<Finding> findings;
  /// What the figures were compared with, as phrases.
  std::vector<std::string> rests_on;
  /// In the order of the rules.
  std::vector<RuledColumn> ruled_columns;

  /// Adds a finding about the run as a whole.
  void remark(std::string cause, Problem problem);

  std::span<const Deviation> deviations_of(int node) const;
  std::span<const Finding> findings_of(std::optional<int> node) const;

  Verdict verdict() const;
  /// A node is not healthy while something about the whole run is in doubt.
  Verdict verdict_of(int node) const;
  /// From these findings alone.
  static Verdict verdict_from(std::span<const Finding> findings);
};

/// Throws InputError for a pattern that runs past its limit.
Diagnosis diagnose(const Fleet& fleet, const Standards& standards);

}  // namespace sb
