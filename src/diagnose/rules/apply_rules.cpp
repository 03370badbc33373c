#include "diagnose/rules/apply_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/judge/baseline_fit.hpp"
#include "diagnose/judge/gaps.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

using Function = Rule::Function;
using Kind = Deviation::Kind;
using Collection = Criterion::Collection;

/// What one rule found in one column.
struct ColumnResult {
  std::optional<double> baseline;
  bool lacks_baseline = false;
  std::vector<Deviation> deviations;
  /// The first error inside the criterion, with the node that it happened on.
  std::string error;
  BaselineFit::Misfit misfit = BaselineFit::Misfit::None;
  double typical = 0;
};

/// What a later multi_rules needs of a rule.
struct Stored {
  bool applied = false;
  std::vector<int> columns;
  /// By node.
  std::vector<int> violations;
  /// By node: the first column that violated it.
  std::map<int, Deviation> example;
};

/// The least variance, in the worse direction, that a criterion fires at. Neither if it has no one direction.
std::pair<Better, double> threshold_of(const Rule& rule, const TimeLimit& limit) {
  try {
    const bool fires_below = rule.is_broken_by(-0.99, limit);
    if (fires_below != rule.is_broken_by(99.0, limit)) {
      const Better better = fires_below ? Better::Higher : Better::Lower;
      for (int percent = 1; percent < 100; ++percent) {
        if (rule.is_broken_by((fires_below ? -1 : 1) * (percent + 0.01) / 100, limit)) {
          return {better, shortfall_of_share(percent / 100.0, better)};
        }
      }
    }
  } catch (const CriterionError&) {
    return {Better::Neither, 0};
  }
  return {Better::Neither, 0};
}

class RuleRunner {
 public:
  RuleRunner(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis)
      : fleet_(fleet),
        standards_(standards),
        diagnosis_(diagnosis),
        cohorts_(fleet.cohorts()),
        limit_(fleet) {}

  void run(int position) {
    const Rule& rule = standards_.rules[position];
    stored_.push_back({.violations = std::vector<int>(rule.store ? fleet_.nodes.size() : 0)});
    if (rule.function == Function::MultiRules) {
      combine(position);
    } else {
      check_metrics(position);
    }
    applied_ += stored_.back().applied && !rule.store ? 1 : 0;
  }

  void finish() {
    fit_.report(standards_.baseline_source(), diagnosis_);
    if (applied_ == 0) {
      diagnosis_.remark("rules", {Severity::Unverified, "no rule applied to these results",
                                  "Give rules for the benchmarks that ran, or leave out -r."});
    } else {
      diagnosis_.rests_on.push_back(
          fmt::format("{} of {}", counted(applied_, "rule"), standards_.rules.front().location.file));
    }
  }

 private:
  void spoil(const Rule& rule, const std::string& text, std::string advice) {
    diagnosis_.remark("rules", {Severity::Unverified,
                                fmt::format("{}: rule '{}' {}", to_string(rule.location), rule.name, text),
                                std::move(advice)});
  }

  void record(const Deviation& deviation, bool is_violation) {
    Stored& stored = stored_.back();
    if (is_violation && !stored.violations.empty()) {
      ++stored.violations[deviation.node];
      stored.example.emplace(deviation.node, deviation);
    }
    diagnosis_.deviations.add(deviation);
  }

  /// SuperBench also takes a figure given under the bare name of the benchmark.
  std::optional<double> baseline_of(const Column& column) const {
    if (!standards_.baseline) {
      return std::nullopt;
    }
    const Expectation* expected = standards_.baseline->find(column);
    const auto bare = standards_.baseline->figures.find(column.meaning.step);
    if (expected == nullptr && !column.meaning.rank && bare != standards_.baseline->figures.end()) {
      expected = &bare->second;
    }
    const bool is_usable =
        expected != nullptr && expected->value != 0 && column.is_measurement(expected->value);
    return is_usable ? std::optional(expected->value) : std::nullopt;
  }

  void check_cohort(int position, int column, std::span<const int> nodes, ColumnResult& result) const {
    const Rule& rule = standards_.rules[position];
    const Column& figures = fleet_.columns[column];
    const bool is_expected = is_expected_of(figures, nodes);
    const bool is_asked_for = rule.function == Function::FailureCheck && !figures.meaning.of_group;
    const bool is_tested = rule.criterion && !result.lacks_baseline;
    const double baseline = result.baseline.value_or(absent);
    for (const int node : is_expected || is_asked_for ? nodes : figures.within(nodes)) {
      const double value = figures.at(node);
      if (std::isnan(value)) {
        if (is_expected || is_asked_for) {
          result.deviations.push_back({.node = node,
                                       .column = column,
                                       .kind = Kind::Missing,
                                       .rule = position,
                                       .counts = is_expected || !rule.store});
        }
      } else if (!figures.is_measurement(value)) {
        result.deviations.push_back(
            {.node = node, .column = column, .kind = Kind::NoMeasurement, .rule = position});
      } else if (is_tested &&
                 violates(rule, result.baseline ? (value - baseline) / baseline : value, node, result)) {
        result.deviations.push_back({node, column, Kind::BrokeRule,
                                     result.baseline ? Basis::Baseline : Basis::None, baseline, position, 0,
                                     !rule.store});
      }
    }
  }

  template <class Argument>
  bool violates(const Rule& rule, const Argument& argument, int node, ColumnResult& result) const {
    try {
      return rule.is_broken_by(argument, limit_);
    } catch (const CriterionError& error) {
      if (result.error.empty()) {
        result.error = fmt::format("{}: {}", fleet_.nodes[node].name, error.what());
      }
      return false;
    }
  }

  ColumnResult check_column(int position, int column, std::pair<Better, double> threshold) const {
    const Column& figures = fleet_.columns[column];
    limit_.check(standards_.rules[position].location, standards_.rules[position].name);
    ColumnResult result;
    if (standards_.rules[position].function == Function::Variance) {
      result.baseline = baseline_of(figures);
      result.lacks_baseline = !result.baseline;
    }
    for (const Cohort& cohort : cohorts_) {
      check_cohort(position, column, cohort.nodes, result);
    }
    // A broad pattern may hold a time to a rule for rates, and a long time does not beat the baseline.
    const auto [better, bar] = threshold;
    if (result.baseline && (figures.meaning.better == better || figures.meaning.better == Better::Neither)) {
      const std::vector<double> values = sample_of(figures, cohorts_.front().nodes);
      result.misfit =
          BaselineFit::misfit_of(values, *result.baseline, figures.meaning, better, std::min(bar, 0.14));
      result.typical = result.misfit == BaselineFit::Misfit::None ? 0 : median(values);
    }
    return result;
  }

  void report_unused(int position, const MetricPattern& pattern) {
    const Rule& rule = standards_.rules[position];
    const Problem problem = pattern.why_unused(rule.name, fleet_, limit_);
    if (rule.function != Function::FailureCheck || problem.severity != Severity::Note) {
      diagnosis_.remark("rules", problem);
      return;
    }
    // To find a benchmark that did not run is what a failure check is for.
    stored_.back().applied = true;
    for (int node = 0; node < fleet_.node_count(); ++node) {
      record({.node = node,
              .kind = Kind::Missing,
              .rule = position,
              .pattern = static_cast<std::int16_t>(&pattern - rule.patterns.data()),
              .counts = !rule.store},
             true);
    }
  }

  void check_metrics(int position) {
    const Rule& rule = standards_.rules[position];
    Selection selection = select(rule.patterns, SelectTo::Judge, fleet_, limit_);
    for (const MetricPattern* pattern : selection.unused) {
      report_unused(position, *pattern);
    }
    for (const MetricPattern* pattern : selection.spared) {
      diagnosis_.remark(
          "rules", {Severity::Note,
                    fmt::format("{}: rule '{}' is not applied to '{}': fingerprints are compared exactly, "
                                "and a wait is no fault of the rank that waits",
                                to_string(pattern->location()), rule.name, pattern->text())});
    }
    const auto threshold =
        rule.function == Function::Variance ? threshold_of(rule, limit_) : std::pair(Better::Neither, 0.0);
    std::vector<ColumnResult> results(selection.columns.size());
    parallel_in_order(
        results.size(),
        [&](std::size_t at) { results[at] = check_column(position, selection.columns[at], threshold); },
        [&](std::size_t at) {
          for (const Deviation& deviation : std::exchange(results[at].deviations, {})) {
            record(deviation, deviation.kind == Kind::BrokeRule || rule.function == Function::FailureCheck);
          }
        });

    std::vector<std::string> without_baseline;
    std::vector<std::string> errors;
    for (std::size_t at = 0; at < results.size(); ++at) {
      const ColumnResult& result = results[at];
      const Column& column = fleet_.columns[selection.columns[at]];
      diagnosis_.ruled_columns.push_back(
          {selection.columns[at], position, result.lacks_baseline ? absent : result.baseline});
      fit_.add(result.misfit, column, result.typical, result.baseline.value_or(0));
      stored_.back().applied |= !result.lacks_baseline;
      if (result.lacks_baseline) {
        without_baseline.push_back(column.name);
      }
      if (!result.error.empty()) {
        errors.push_back(fmt::format("{} of {}", column.name, result.error));
      }
    }
    if (!without_baseline.empty()) {
      spoil(rule, "cannot judge " + some_of(without_baseline) + ": the baseline is missing or zero",
            standards_.baseline ? "Add them to the baseline, or narrow the rule's patterns."
                                : "Give a baseline with -b.");
    }
    if (!errors.empty()) {
      spoil(rule, "fails on " + some_of(errors, 1), "Correct its criteria.");
    }
    stored_.back().columns = std::move(selection.columns);
  }

  Criterion::Value label_of(int node, std::span<const int> visible) const {
    Collection label{.is_map = true};
    for (const int input : visible) {
      label.keys.emplace_back(standards_.rules[input].name);
      if (standards_.rules[input].function != Function::KeepValues) {
        label.values.emplace_back(static_cast<double>(stored_[input].violations[node]));
        continue;
      }
      Collection values{.is_map = true};
      for (const int column : stored_[input].columns) {
        if (const Column& figures = fleet_.columns[column]; figures.is_measurement(figures.at(node))) {
          values.keys.emplace_back(figures.name);
          values.values.emplace_back(figures.at(node));
        }
      }
      label.values.emplace_back(std::make_shared<const Collection>(std::move(values)));
    }
    return std::make_shared<const Collection>(std::move(label));
  }

  /// Points a broken multi_rules at a part: a figure that broke one of its inputs, or the odd one out.
  Deviation pointing_at_cause(int position, int node) const {
    const Rule& rule = standards_.rules[position];
    Deviation deviation{.node = node};
    double farthest = 0;
    for (const int input : rule.inputs) {
      if (const auto found = stored_[input].example.find(node);
          found != stored_[input].example.end() && found->second.kind == Kind::BrokeRule) {
        deviation = found->second;
        break;
      }
      if (standards_.rules[input].function != Function::KeepValues) {
        continue;
      }
      std::vector<double> values;
      for (const int column : stored_[input].columns) {
        if (const double value = fleet_.columns[column].at(node); std::isfinite(value)) {
          values.push_back(value);
        }
      }
      for (const int column : values.empty() ? std::vector<int>{} : stored_[input].columns) {
        const Column& figures = fleet_.columns[column];
        const double typical = typical_of(values, figures.meaning.better);
        if (const double distance = std::abs(figures.at(node) / typical - 1);
            distance > farthest && std::isfinite(distance)) {
          farthest = distance;
          deviation = {node, column, Kind::BrokeRule, Basis::Siblings, typical};
        }
      }
    }
    deviation.kind = Kind::BrokeRule;
    deviation.rule = position;
    deviation.counts = !rule.store;
    return deviation;
  }

  void combine(int position) {
    const Rule& rule = standards_.rules[position];
    const auto is_applied = [&](int input) { return stored_[input].applied; };
    const auto is_usable = [&](int input) {
      return is_applied(input) || standards_.rules[input].function != Function::KeepValues;
    };
    if (std::ranges::none_of(rule.inputs, is_applied) || !std::ranges::all_of(rule.inputs, is_usable)) {
      diagnosis_.remark("rules", {Severity::Note,
                                  fmt::format("{}: rule '{}' is not applied, as a rule that it reads is not",
                                              to_string(rule.location), rule.name)});
      return;
    }
    stored_.back().applied = true;
    std::vector<int> visible;
    for (int input = 0; input < position; ++input) {
      if (standards_.rules[input].store) {
        visible.push_back(input);
      }
    }
    std::set<int> incomplete;
    for (const Deviation& deviation : diagnosis_.deviations) {
      if (deviation.counts && deviation.kind != Kind::BrokeRule &&
          std::ranges::count(rule.inputs, deviation.rule) > 0) {
        incomplete.insert(deviation.node);
      }
    }
    std::vector<std::string> errors;
    for (int node = 0; node < fleet_.node_count(); ++node) {
      limit_.check(rule.location, rule.name);
      ColumnResult result;
      if (fleet_.nodes[node].has_values && violates(rule, label_of(node, visible), node, result)) {
        record(pointing_at_cause(position, node), true);
      }
      // A node that lacks the figures has a finding for that, and the rule is not at fault.
      if (!result.error.empty() && !incomplete.contains(node)) {
        errors.push_back(std::move(result.error));
      }
    }
    if (!errors.empty()) {
      spoil(rule, "fails on " + some_of(errors, 1), "Correct its criteria.");
    }
  }

  const Fleet& fleet_;
  const Standards& standards_;
  Diagnosis& diagnosis_;
  std::vector<Cohort> cohorts_;
  TimeLimit limit_;
  std::vector<Stored> stored_;
  BaselineFit fit_;
  int applied_ = 0;
};

}  // namespace

void apply_rules(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  RuleRunner runner(fleet, standards, diagnosis);
  for (int rule = 0; rule < std::ssize(standards.rules); ++rule) {
    runner.run(rule);
  }
  runner.finish();
}

}  // namespace sb
