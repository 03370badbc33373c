#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/yaml.hpp"
#include "core/regex.hpp"
#include "diagnose/fleet.hpp"

namespace sb {

/// One item of a rule's `metrics`. It selects, among the metrics of the benchmark that it starts with, the
/// one that it equals and those in which it finds a match.
class MetricPattern {
 public:
  /// Throws InputError.
  explicit MetricPattern(const yaml::Node& node);

  const std::string& text() const { return text_; }
  /// Throws InputError.
  bool selects(std::string_view name) const;

  /// For one that selects nothing: unverified if it is a mistake, a note if its benchmark did not run.
  Problem why_unused(const std::string& rule, const Fleet& fleet) const;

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
};

Selection select(std::span<const MetricPattern> patterns, const Fleet& fleet);

}  // namespace sb
