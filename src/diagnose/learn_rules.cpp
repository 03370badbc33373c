#include "diagnose/learn_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "diagnose/judge/scatter.hpp"

namespace sb {
namespace {

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}'", join(split(printable(text), '\''), "''"));
}

/// Fits the metric under any rank, and its siblings.
std::string pattern_for(const Column& column) {
  const std::string& family = column.meaning.family;
  const bool by_rank = family.empty() || family.ends_with(":*") || family.ends_with(" local") ||
                       column.meaning.part.kind == Part::Kind::Disk;
  const std::string_view name = by_rank ? without_rank(column.name) : family;
  std::string pattern(benchmark_of(name));
  for (const char letter : name.substr(pattern.size())) {
    if (letter == '*' && !by_rank) {
      pattern += R"(\d+)";
    } else {
      pattern += std::string_view(R"(\.^$|?*+()[]{})").find(letter) == std::string_view::npos ? "" : "\\";
      pattern += letter;
    }
  }
  return pattern + R"((:\d+)?$)";
}

/// In percent; above the tolerance it goes in steps of five, so that few rules are needed.
double threshold_of(const Column& column, const Expectation& expected, std::span<const int> nodes,
                    double chance, double tolerance) {
  const Meaning& meaning = column.meaning;
  const double bar = std::max(norm_of(sample_of(column, nodes), meaning).bar_between_runs(chance),
                              noise_multiple * expected.noise);
  const double share = std::abs(figure_at(bar, 1, meaning.better) - 1) + meaning.resolution / expected.value;
  return share <= tolerance ? 100 * tolerance : 5 * std::ceil(20 * share);
}

std::string rule_text(const std::string& name, std::string_view function, const std::string& condition,
                      const std::string& category, const std::set<std::string>& patterns) {
  std::string text = fmt::format(
      "    {}:\n      function: {}\n      criteria: 'lambda x: x {}'\n"
      "      categories: {}\n      metrics:\n",
      in_quotes(name), function, condition, in_quotes(category));
  for (const std::string& pattern : patterns) {
    text += fmt::format("        - {}\n", in_quotes(pattern));
  }
  return text;
}

}  // namespace

std::string learn_rules(const Fleet& fleet, const Baseline& baseline, double tolerance) {
  constexpr double widest_percent = 90;
  const std::vector<int> nodes = fleet.cohorts().front().nodes;
  const double chance = chance_for_each_figure(fleet);
  std::map<Role, std::set<std::string>> checks;
  std::map<std::string, std::pair<const Meaning*, double>> thresholds;
  for (const Column& column : fleet.columns) {
    const Meaning& meaning = column.meaning;
    const Expectation* expected = baseline.find(column);
    if (meaning.of_group && meaning.role != Role::ReturnCode) {
      continue;
    }
    if (meaning.role != Role::Figure) {
      if (!sample_of(column, nodes).empty()) {
        checks[meaning.role].insert(pattern_for(column));
      }
    } else if (expected != nullptr && expected->value > 0) {
      double& percent = thresholds.try_emplace(pattern_for(column), &meaning, 0).first->second.second;
      percent = std::max(percent, threshold_of(column, *expected, nodes, chance, tolerance));
    }
  }
  std::map<std::tuple<std::string, Better, double>, std::set<std::string>> variances;
  for (const auto& [pattern, threshold] : thresholds) {
    if (threshold.second <= widest_percent) {
      variances[{threshold.first->subject, threshold.first->better, threshold.second}].insert(pattern);
    }
  }

  std::string text =
      "# Learned by sb baseline. Each threshold is a share of the figure in baseline.json.\n"
      "version: v0.12\nsuperbench:\n  rules:\n";
  for (const auto& [role, name, condition] : {std::tuple(Role::ReturnCode, "return codes", "!= 0"),
                                              std::tuple(Role::PassFlag, "pass flags", "!= 1"),
                                              std::tuple(Role::ErrorCount, "error counts", "!= 0")}) {
    text +=
        checks.contains(role) ? rule_text(name, "failure_check", condition, "FailedTest", checks[role]) : "";
  }
  for (const auto& [key, patterns] : variances) {
    const auto& [subject, better, percent] = key;
    const bool is_rate = better == Better::Higher;
    text += rule_text(fmt::format("{} {:g}% {}", subject, percent, is_rate ? "down" : "up"), "variance",
                      fmt::format("{}{:g}", is_rate ? "< -" : "> ", percent / 100), subject, patterns);
  }
  return text;
}

}  // namespace sb
