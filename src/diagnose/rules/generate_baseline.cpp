#include "diagnose/rules/generate_baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/statistics.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/training/fingerprints.hpp"

namespace sb {
namespace {

struct Pool {
  /// Each gets the pool's figure.
  std::vector<std::string> names;
  std::vector<int> columns;
  std::optional<GeneratedBaseline::Figure> figure;
  std::string failure;
};

bool judges(const Rule& rule, const Pool& pool, const Fleet& fleet, const TimeLimit& limit) {
  const auto selects = [&](std::string_view name) {
    return std::ranges::any_of(rule.patterns, [&](const MetricPattern& pattern) {
      return pattern.may_judge(fleet.columns[pool.columns.front()].meaning) && pattern.selects(name, limit);
    });
  };
  return rule.criterion &&
         (std::ranges::any_of(pool.names, selects) ||
          std::ranges::any_of(pool.columns, [&](int column) { return selects(fleet.columns[column].name); }));
}

/// The mean, without the rounding that would set it apart from values that are all the same.
double centre_of(std::span<const double> values) {
  return std::ranges::count(values, values.front()) == std::ssize(values) ? values.front() : mean(values);
}

void drop_violations(const Rule& rule, std::vector<double>& values, const TimeLimit& limit) {
  for (bool dropped = true; dropped && !values.empty();) {
    limit.check(rule.location, rule.name);
    const double centre = centre_of(values);
    const bool is_variance = rule.function == Rule::Function::Variance;
    dropped = (!is_variance || centre != 0) &&
              std::erase_if(values, [&](double value) {
                return rule.is_broken_by(is_variance ? (value - centre) / centre : value, limit);
              }) > 0;
  }
}

void settle(Pool& pool, const Fleet& fleet, std::span<const Rule> rules, const TimeLimit& limit) {
  std::vector<double> values = measurements_of(pool.columns, fleet);
  bool is_selected = rules.empty();
  pool.failure = "no sound value is left";
  for (const Rule& rule : rules) {
    limit.check(rule.location, rule.name);
    if (judges(rule, pool, fleet, limit)) {
      is_selected = true;
      try {
        drop_violations(rule, values, limit);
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
    pool.figure = {centre_of(values),
                   is_whole || pool.names.front().find("deterministic") != std::string::npos};
  }
}

/// Hashes have no mean. They go to `hashes` by their names without run and rank.
void move_hashes(const Fleet& fleet, std::vector<int>& columns, std::set<std::string>& hashes) {
  std::erase_if(columns, [&](int column) {
    const Meaning& meaning = fleet.columns[column].meaning;
    if (meaning.declared == MetricRole::Fingerprint) {
      hashes.insert(meaning.plain_name);
    }
    return meaning.is_hash();
  });
}

void add_fingerprints(const std::set<std::string>& names, const Fleet& fleet, GeneratedBaseline& baseline) {
  std::vector<int> nodes(fleet.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  const std::map<std::string, double> agreed = agreed_fingerprints(fleet, nodes);
  for (const std::string& name : names) {
    if (agreed.contains(name)) {
      baseline.figures[name] = {agreed.at(name), true};
      baseline.figures[basis_name(name)] = {agreed.at(basis_name(name)), true};
    } else {
      baseline.problems.push_back(
          {Severity::Unverified, name + " gets no baseline: the GPUs do not agree on it"});
    }
  }
}

}  // namespace

GeneratedBaseline generate_baseline(const Fleet& fleet, std::span<const SummaryRule> summary_rules,
                                    std::span<const Rule> diagnosis_rules) {
  const TimeLimit limit(fleet);
  GeneratedBaseline baseline;
  std::vector<Pool> pools;
  std::set<std::string> hashes;
  for (const SummaryRule& rule : summary_rules) {
    for (auto& [name, columns] : pools_of(rule, fleet, limit, baseline.problems)) {
      move_hashes(fleet, columns, hashes);
      if (columns.empty()) {
        continue;
      }
      Pool& pool = pools.emplace_back(Pool{.names = {name}, .columns = columns});
      if (rule.pooling) {
        pool.names.clear();
        std::ranges::transform(columns, std::back_inserter(pool.names),
                               [&](int column) { return fleet.columns[column].name; });
      }
    }
  }
  parallel_for(pools.size(), [&](std::size_t pool) { settle(pools[pool], fleet, diagnosis_rules, limit); });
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
  add_fingerprints(hashes, fleet, baseline);
  if (baseline.figures.empty()) {
    baseline.problems.push_back({Severity::Unverified, "the rules select no metric for a baseline"});
  }
  return baseline;
}

}  // namespace sb
