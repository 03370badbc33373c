#include "diagnose/rules/summary.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/parallel.hpp"

namespace sb {
namespace {

std::string statistic_name(const yaml::Node& node) {
  static const Regex known(R"(^(mean|min|max|std|count|p\d\d?)$)");
  if (!known.matches(node.text())) {
    node.fail(
        unknown_name("statistic", node.text(),
                     std::vector<std::string>{"mean", "min", "max", "std", "count", "p50", "p90", "p99"}));
  }
  return node.text();
}

double statistic_of(const std::string& name, const std::vector<double>& values) {
  if (name == "count") {
    return static_cast<double>(values.size());
  }
  if (values.size() < (name == "std" ? 2 : 1)) {
    return absent;
  }
  if (name == "mean" || name == "std") {
    return name == "mean" ? mean(values) : standard_deviation(values);
  }
  if (name == "min" || name == "max") {
    return name == "min" ? std::ranges::min(values) : std::ranges::max(values);
  }
  return quantile(values, parse_real(name.substr(1)) / 100);
}

std::string pool_name(const SummaryRule& rule, std::string_view name) {
  if (const auto groups =
          rule.pooling ? located(rule.location, "aggregate", [&] { return rule.pooling->search(name); })
                       : std::nullopt) {
    return replace_groups(name, std::span(*groups).subspan(1), "*");
  }
  return std::string(rule.aggregate ? without_rank(name) : name);
}

std::vector<SummaryLine> lines_of(const SummaryRule& rule, const Fleet& fleet, const TimeLimit& limit,
                                  std::vector<Problem>& problems) {
  const auto by_name = pools_of(rule, fleet, limit, problems);
  std::vector<std::pair<std::string, std::vector<int>>> pools(by_name.begin(), by_name.end());
  pools.resize(std::max<std::size_t>(pools.size(), 1));
  std::vector<SummaryLine> lines(pools.size() * rule.statistics.size());
  parallel_for(pools.size(), [&](std::size_t pool) {
    const auto& [name, columns] = pools[pool];
    const std::vector<double> values = measurements_of(columns, fleet);
    const bool has_hashes =
        std::ranges::any_of(columns, [&](int column) { return fleet.columns[column].meaning.is_hash(); });
    std::size_t line = pool * rule.statistics.size();
    for (const std::string& statistic : rule.statistics) {
      limit.check(rule.location, rule.name);
      const bool is_meaningless =
          has_hashes && statistic != "count" && statistic != "min" && statistic != "max";
      lines[line++] = {name, statistic,
                       name.empty() || is_meaningless ? absent : statistic_of(statistic, values)};
    }
  });
  return lines;
}

}  // namespace

std::vector<SummaryRule> load_summary_rules(const std::filesystem::path& path) {
  const yaml::Node file = yaml::load(path);
  std::vector<SummaryRule> rules;
  for (const yaml::Node& node : rules_in(file)) {
    SummaryRule& rule = rules.emplace_back(
        SummaryRule{node.key, node.location, join(node.at("categories").texts(), ","), read_patterns(node)});
    std::ranges::transform(node.at("statistics").items(), std::back_inserter(rule.statistics),
                           statistic_name);
    if (rule.statistics.empty()) {
      node.fail("its list of statistics is empty");
    }
    if (const yaml::Node* aggregate = node.find("aggregate")) {
      const std::string& text = aggregate->text();
      if (text.find('(') != std::string::npos) {
        located(aggregate->location, aggregate->key, [&] { rule.pooling.emplace(text); });
      } else if (text.find_first_of("/*\\") != std::string::npos) {
        aggregate->fail("a pattern here needs a group in brackets, around the part that varies");
      }
      rule.aggregate = rule.pooling || aggregate->flag();
    }
  }
  return rules;
}

std::map<std::string, std::vector<int>> pools_of(const SummaryRule& rule, const Fleet& fleet,
                                                 const TimeLimit& limit, std::vector<Problem>& problems) {
  const Selection selection = select(rule.patterns, SelectTo::Summarize, fleet, limit);
  for (const MetricPattern* pattern : selection.unused) {
    problems.push_back(pattern->why_unused(rule.name, fleet, limit));
  }
  std::map<std::string, std::vector<int>> pools;
  for (const int column : selection.columns) {
    limit.check(rule.location, rule.name);
    pools[pool_name(rule, fleet.columns[column].name)].push_back(column);
  }
  return pools;
}

std::vector<double> measurements_of(std::span<const int> columns, const Fleet& fleet) {
  std::vector<double> values;
  for (const int column : columns) {
    const std::vector<double> more = fleet.columns[column].measurements();
    values.insert(values.end(), more.begin(), more.end());
  }
  return values;
}

FleetSummary summarize_fleet(const Fleet& fleet, std::span<const SummaryRule> rules) {
  const TimeLimit limit(fleet);
  FleetSummary summary;
  bool any_applied = false;
  for (const SummaryRule& rule : rules) {
    auto category = std::ranges::find_if(summary.categories,
                                         [&](const auto& item) { return item.first == rule.category; });
    if (category == summary.categories.end()) {
      category = summary.categories.insert(category, {rule.category, {}});
    }
    std::ranges::move(lines_of(rule, fleet, limit, summary.problems), std::back_inserter(category->second));
    any_applied = any_applied || !category->second.back().metric.empty();
  }
  if (!any_applied) {
    summary.problems.push_back({Severity::Unverified, "no rule applied to these results"});
  }
  return summary;
}

}  // namespace sb
