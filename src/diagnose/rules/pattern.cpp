#include "diagnose/rules/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace sb {
namespace {

/// Of rules in a file, and of its patterns.
constexpr std::size_t most_items = 10'000;

/// Up to three, by how many runs of three letters they share with the pattern, which ignores its syntax.
std::vector<std::string> nearest_names(std::string_view pattern, const std::set<std::string>& names) {
  constexpr std::size_t run = 3;
  std::vector<std::pair<int, std::string>> scored;
  for (const std::string& name : names) {
    int shared = 0;
    for (std::size_t at = 0; at + run <= pattern.size(); ++at) {
      shared += name.find(pattern.substr(at, run)) != std::string::npos ? 1 : 0;
    }
    if (shared > 0) {
      scored.emplace_back(-shared, name);
    }
  }
  std::ranges::sort(scored);
  std::vector<std::string> best;
  for (std::size_t at = 0; at < std::min<std::size_t>(scored.size(), 3); ++at) {
    best.push_back(scored[at].second);
  }
  return best;
}

bool only_failed(std::string_view benchmark, const Fleet& fleet) {
  return std::ranges::all_of(fleet.columns, [&](const Column& column) {
    return benchmark_of(column.name) != benchmark ||
           (column.meaning.role == Role::ReturnCode && std::ranges::count(column.values, 0.0) == 0);
  });
}

/// `suffix` is put behind the names that have no rank.
std::vector<int> columns_of(const MetricPattern& pattern, std::string_view suffix, const Fleet& fleet,
                            const TimeLimit& limit) {
  limit.check(pattern.location(), pattern.text());
  std::vector<int> columns;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    if (suffix.empty() ? pattern.selects(column.name, limit)
                       : !column.meaning.rank && pattern.selects(column.name + std::string(suffix), limit)) {
      columns.push_back(position);
    }
  }
  return columns;
}

}  // namespace

MetricPattern::MetricPattern(const yaml::Node& node)
    : text_(node.text()),
      location_(node.location),
      regex_(located(location_, "metrics", [&] { return Regex(text_); })) {}

bool MetricPattern::selects(std::string_view name, const TimeLimit& limit) const {
  if (benchmark_of(name) != benchmark_of(text_) || text_.find('/') == std::string::npos) {
    return false;
  }
  limit.check(location_, text_);
  return name == text_ || located(location_, "metrics", [&] { return regex_.matches(name); });
}

bool MetricPattern::may_judge(const Meaning& meaning) const {
  if (meaning.declared == MetricRole::OwnWork) {
    return text_.find("compute", text_.find('/')) != std::string::npos;
  }
  return !meaning.is_hash() && meaning.declared != MetricRole::Waiting;
}

Problem MetricPattern::why_unused(const std::string& rule, const Fleet& fleet, const TimeLimit& limit) const {
  limit.check(location_, text_);
  const std::string_view benchmark = benchmark_of(text_);
  const bool ran = std::ranges::any_of(
      fleet.columns, [&](const Column& column) { return benchmark_of(column.name) == benchmark; });
  std::set<std::string> names;
  for (const Column& column : fleet.columns) {
    if (!ran || benchmark_of(column.name) == benchmark) {
      names.insert(column.name == without_rank(column.name) ? column.name
                                                            : fmt::format("{}:N", without_rank(column.name)));
    }
  }
  const std::vector<std::string> near = nearest_names(std::string_view(text_).substr(0, 200), names);
  const std::string hint = near.empty() ? "" : "; the nearest metrics are " + join(near, ", ");
  const std::string start = fmt::format("{}: rule '{}'", to_string(location_), rule);
  if (text_.find('/') == std::string::npos || benchmark.empty() ||
      benchmark.find_first_of("*+?([\\|^") != std::string_view::npos) {
    return {Severity::Unverified,
            fmt::format("{} is dead: '{}' does not start with a benchmark's name and a '/'{}", start, text_,
                        hint),
            "Write the benchmark's name out; only the rest may be a regular expression."};
  }
  if (ran && only_failed(benchmark, fleet)) {
    return {
        Severity::Unverified,
        fmt::format("{} cannot be applied to '{}': {} gave no figures on any node", start, text_, benchmark),
        "Mend what kept it from measuring, and run it again."};
  }
  if (ran) {
    return {Severity::Unverified, fmt::format("{} is dead: '{}' matches no metric{}", start, text_, hint),
            "Correct the pattern. It is a regular expression, so any text is '.*' and not '*'."};
  }
  return {Severity::Note,
          fmt::format("{} is not applied to '{}': no node ran {}{}", start, text_, benchmark, hint)};
}

std::vector<MetricPattern> read_patterns(const yaml::Node& rule) {
  std::vector<MetricPattern> patterns;
  for (const yaml::Node& item : rule.at("metrics").items()) {
    patterns.emplace_back(item);
  }
  if (patterns.empty()) {
    rule.fail("its list of metrics is empty");
  }
  return patterns;
}

const std::vector<yaml::Node>& rules_in(const yaml::Node& file) {
  const yaml::Node& rules = file.at("superbench").at("rules");
  if (rules.members().empty()) {
    rules.fail("there are none");
  }
  if (rules.members().size() > most_items) {
    rules.fail(fmt::format("there are more than the limit of {}", most_items));
  }
  std::size_t patterns = 0;
  for (const yaml::Node& rule : rules.members()) {
    patterns += rule.find("metrics") != nullptr ? rule.at("metrics").children.size() : 0;
    if (patterns > most_items) {
      rule.fail(fmt::format("the file has more patterns than the limit of {}", most_items));
    }
    // One file may hold the rules for both diagnosis and summaries.
    rule.allow_only({"function", "criteria", "categories", "metrics", "store", "statistics", "aggregate"});
  }
  return rules.members();
}

Selection select(std::span<const MetricPattern> patterns, SelectTo purpose, const Fleet& fleet,
                 const TimeLimit& limit) {
  Selection selection;
  std::map<std::string_view, int> by_name;
  for (const MetricPattern& pattern : patterns) {
    std::vector<int> columns = columns_of(pattern, "", fleet, limit);
    if (columns.empty()) {
      // A lone rank is rank 0, though its metrics do not say so.
      columns = columns_of(pattern, ":0", fleet, limit);
    }
    const bool selects_any = !columns.empty();
    std::erase_if(columns, [&](int column) {
      return purpose == SelectTo::Judge && !pattern.may_judge(fleet.columns[column].meaning);
    });
    if (columns.empty()) {
      (selects_any ? selection.spared : selection.unused).push_back(&pattern);
    }
    for (const int column : columns) {
      by_name[fleet.columns[column].name] = column;
    }
  }
  for (const auto& [name, column] : by_name) {
    selection.columns.push_back(column);
  }
  return selection;
}

}  // namespace sb
