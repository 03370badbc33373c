#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/rules/pattern.hpp"

namespace sb {

struct SummaryRule {
  std::string name;
  Location location;
  std::string category;
  std::vector<MetricPattern> patterns;
  std::vector<std::string> statistics;
  bool aggregate = false;
  /// Pools the metrics whose names differ only in what its groups catch.
  std::optional<Regex> pooling;
};

/// Throws InputError.
std::vector<SummaryRule> load_summary_rules(const std::filesystem::path& path);

/// The columns that a rule selects, by the name of their pool. Patterns that select none go to `problems`.
std::map<std::string, std::vector<int>> pools_of(const SummaryRule& rule, const Fleet& fleet,
                                                 const TimeLimit& limit, std::vector<Problem>& problems);

std::vector<double> measurements_of(std::span<const int> columns, const Fleet& fleet);

struct SummaryLine {
  /// Empty, and without a value, for a rule that selects nothing.
  std::string metric;
  std::string statistic;
  double value = absent;
};

struct FleetSummary {
  /// In the order of the rules.
  std::vector<std::pair<std::string, std::vector<SummaryLine>>> categories;
  std::vector<Problem> problems;
};

FleetSummary summarize_fleet(const Fleet& fleet, std::span<const SummaryRule> rules);

}  // namespace sb
