#include "diagnose/rules/generate_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/statistics.hpp"
#include "diagnose/parallel.hpp"

namespace sb {
namespace {

struct Pool {
  /// Each gets the pool's figure.
  std::vector<std::string> names;
  std::vector<int> columns;
  std::optional<GeneratedBaseline::Figure> figure;
  std::string failure;
};

bool judges(const Rule& rule, const Pool& pool, const Fleet& fleet) {
  const auto selects = [&](std::string_view name) {
    return std::ranges::any_of(rule.patterns,
                               [&](const MetricPattern& pattern) { return pattern.selects(name); });
  };
  return rule.criterion &&
         (std::ranges::any_of(pool.names, selects) ||
          std::ranges::any_of(pool.columns, [&](int column) { return selects(fleet.columns[column].name); }));
}

void drop_violations(const Rule& rule, std::vector<double>& values) {
  for (bool dropped = true; dropped && !values.empty();) {
    const double centre = mean(values);
    const bool is_variance = rule.function == Rule::Function::Variance;
    dropped = (!is_variance || centre != 0) &&
              std::erase_if(values, [&](double value) {
                return rule.criterion->is_met(is_variance ? (value - centre) / centre : value);
              }) > 0;
  }
}

void settle(Pool& pool, const Fleet& fleet, std::span<const Rule> rules) {
  std::vector<double> values = measurements_of(pool.columns, fleet);
  bool is_selected = rules.empty();
  pool.failure = "no sound value is left";
  for (const Rule& rule : rules) {
    if (judges(rule, pool, fleet)) {
      is_selected = true;
      try {
        drop_violations(rule, values);
      } catch (const CriterionError& error) {
        pool.failure = fmt::format("rule '{}' fails: {}", rule.name, error.what());
        return;
      }
    }
  }
  if (!is_selected) {
    pool.names.clear();
  } else if (!values.empty()) {
    const bool is_whole =
        std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
    pool.figure = {mean(values), is_whole || pool.names.front().find("deterministic") != std::string::npos};
  }
}

}  // namespace

GeneratedBaseline generate_baseline(const Fleet& fleet, std::span<const SummaryRule> summary_rules,
                                    std::span<const Rule> diagnosis_rules) {
  GeneratedBaseline baseline;
  std::vector<Pool> pools;
  for (const SummaryRule& rule : summary_rules) {
    for (const auto& [name, columns] : pools_of(rule, fleet, baseline.problems)) {
      Pool& pool = pools.emplace_back(Pool{.names = {name}, .columns = columns});
      if (rule.pooling) {
        pool.names.clear();
        std::ranges::transform(columns, std::back_inserter(pool.names),
                               [&](int column) { return fleet.columns[column].name; });
      }
    }
  }
  parallel_for(pools.size(), [&](std::size_t pool) { settle(pools[pool], fleet, diagnosis_rules); });
  for (const Pool& pool : pools) {
    for (const std::string& name : pool.names) {
      if (pool.figure) {
        baseline.figures.emplace(name, *pool.figure);
      } else {
        baseline.problems.push_back(
            {Severity::Unverified, fmt::format("{} gets no baseline: {}", name, pool.failure)});
      }
    }
  }
  if (baseline.figures.empty()) {
    baseline.problems.push_back({Severity::Unverified, "the rules select no metric for a baseline"});
  }
  return baseline;
}

}  // namespace sb
