#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnose/baseline.hpp"
#include "diagnose/deviations.hpp"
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

  /// Null if there is no baseline, or it has no such figure.
  const Expectation* in_baseline(const Column& column) const {
    return baseline ? baseline->find(column) : nullptr;
  }
  std::string baseline_source() const { return baseline ? baseline->source : ""; }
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
  Deviations deviations;
  /// Those about the run first, then by node.
  std::vector<Finding> findings;
  /// What the figures were compared with, as phrases.
  std::vector<std::string> rests_on;
  /// In the order of the rules.
  std::vector<RuledColumn> ruled_columns;

  /// Adds a finding about the run as a whole.
  void remark(std::string cause, Problem problem);

  std::span<const Finding> findings_of(std::optional<int> node) const;

  Verdict verdict() const;
  /// A node is not healthy while something about the whole run is in doubt.
  Verdict verdict_of(int node) const;
  /// From its own findings alone.
  Verdict own_verdict_of(int node) const { return verdict_from(findings_of(node)); }
  static Verdict verdict_from(std::span<const Finding> findings);
};

/// Throws InputError for rules that run past their limits.
Diagnosis diagnose(const Fleet& fleet, const Standards& standards);

}  // namespace sb
