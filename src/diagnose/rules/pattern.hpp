#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/yaml.hpp"
#include "core/regex.hpp"
#include "diagnose/rules/time_limit.hpp"

namespace sb {

/// One item of a rule's `metrics`. It selects, among the metrics of the benchmark that it starts with, the
/// one that it equals and those in which it finds a match.
class MetricPattern {
 public:
  /// Throws InputError.
  explicit MetricPattern(const yaml::Node& node);

  const std::string& text() const { return text_; }
  const Location& location() const { return location_; }
  /// Throws InputError.
  bool selects(std::string_view name, const TimeLimit& limit) const;

  /// Whether a diagnosis rule may judge what it selects. Rules written for SuperBench's training metrics must
  /// not catch those that sb adds.
  bool may_judge(const Meaning& meaning) const;

  /// For one that selects nothing: unverified if it is a mistake, a note if its benchmark did not run.
  Problem why_unused(const std::string& rule, const Fleet& fleet, const TimeLimit& limit) const;

 private:
  std::string text_;
  Location location_;
  Regex regex_;
};

std::vector<MetricPattern> read_patterns(const yaml::Node& rule);

/// The members of `superbench.rules`. Throws InputError, also if there are none.
const std::vector<yaml::Node>& rules_in(const yaml::Node& file);

struct Selection {
  /// In the order of their names.
  std::vector<int> columns;
  std::vector<const MetricPattern*> unused;
  /// Those that select only what they may not judge.
  std::vector<const MetricPattern*> spared;
};

enum class SelectTo { Summarize, Judge };

Selection select(std::span<const MetricPattern> patterns, SelectTo purpose, const Fleet& fleet,
                 const TimeLimit& limit);

}  // namespace sb
