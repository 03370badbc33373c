#include "report/diagnosis_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

using Kind = Deviation::Kind;
using Function = Rule::Function;

constexpr const char* failed_test = "FailedTest";

/// Longer details are written out again when they are needed, and rows are sorted by this much of them.
constexpr std::size_t kept_details = 1000;

struct Row {
  int node = 0;
  std::string category;
  std::string details;
  std::size_t issues = 0;
  /// By column, up to the last bad one.
  std::vector<bool> is_bad;
};

struct MetricColumn {
  int column = 0;
  NumberStyle style = NumberStyle::AsItIs;
  std::optional<double> baseline;
};

/// The detail, and the category that goes with it.
std::pair<std::string, std::string> issue_of(const Deviation& deviation, const Rule& rule,
                                             const Fleet& fleet) {
  if (deviation.kind == Kind::Missing && !deviation.column) {
    return {rule.patterns[deviation.pattern].text() + "_miss", rule.category};
  }
  if (rule.function == Function::MultiRules) {
    return {fmt::format("{}:{}", rule.name, rule.criterion->text()), rule.category};
  }
  const Column& column = fleet.columns[*deviation.column];
  const double value = column.at(deviation.node);
  if (deviation.kind != Kind::BrokeRule) {
    return {column.name + (value == -1 ? "(VAL: -1.0000 failed)" : "_miss"), failed_test};
  }
  const double baseline = deviation.expected;
  const std::string figures = std::isnan(baseline)
                                  ? fmt::format("VAL: {:.4f}", value)
                                  : fmt::format("B/L: {:.4f} VAL: {:.4f} VAR: {:.2f}%", baseline, value,
                                                (value - baseline) / baseline * 100);
  return {fmt::format("{}({} Rule:{})", column.name, figures, rule.criterion->text()),
          rule.store ? "" : rule.category};
}

Row row_of(int node, const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis) {
  Row row{node};
  if (diagnosis.own_verdict_of(node) == Verdict::Healthy) {
    return row;
  }
  std::set<std::string> details;
  std::set<std::string> categories;
  const auto add = [&](std::pair<std::string, std::string> issue) {
    details.insert(std::move(issue.first));
    categories.insert(std::move(issue.second));
  };
  for (const Finding& finding : diagnosis.findings_of(node)) {
    if (!finding.by_rule && finding.problem.severity != Severity::Note) {
      add({sentence("", finding.problem), finding.cause});
    }
  }
  for (const Deviation& deviation : diagnosis.deviations.of(node)) {
    if (deviation.rule) {
      add(issue_of(deviation, standards.rules[*deviation.rule], fleet));
    }
    if (deviation.column) {
      row.is_bad.resize(std::max<std::size_t>(row.is_bad.size(), *deviation.column + 1));
      row.is_bad[*deviation.column] = true;
    }
  }
  for (const RuledColumn& ruled : diagnosis.ruled_columns) {
    const Column& column = fleet.columns[ruled.column];
    if (std::isnan(column.at(node)) && !column.meaning.of_group && standards.rules[ruled.rule].criterion) {
      add({column.name + "_miss", failed_test});
    }
  }
  categories.erase("");
  row.category = join(std::vector(categories.begin(), categories.end()), ",");
  row.details = join(std::vector(details.begin(), details.end()), ",");
  row.issues = details.size();
  return row;
}

/// The last rule that looks at a metric decides what its cells hold. Without rules, they are the bad ones.
std::vector<MetricColumn> ruled_columns(const Fleet& fleet, const Standards& standards,
                                        const Diagnosis& diagnosis) {
  std::map<std::string_view, MetricColumn> by_name;
  for (const auto& [column, rule, baseline] : diagnosis.ruled_columns) {
    // A rule that only keeps values leaves their cells empty.
    const MetricColumn made{column, baseline ? NumberStyle::Variance : NumberStyle::Rounded,
                            standards.rules[rule].criterion ? baseline : absent};
    const auto [entry, is_new] = by_name.emplace(fleet.columns[column].name, made);
    entry->second = standards.rules[rule].criterion ? made : entry->second;
  }
  std::vector<bool> is_added(fleet.columns.size());
  for (const Deviation& deviation : diagnosis.deviations) {
    if (deviation.column && !is_added[*deviation.column]) {
      is_added[*deviation.column] = true;
      by_name.emplace(fleet.columns[*deviation.column].name,
                      MetricColumn{*deviation.column, NumberStyle::Rounded});
    }
  }
  std::vector<MetricColumn> columns;
  columns.reserve(by_name.size());
  for (const auto& [name, column] : by_name) {
    columns.push_back(column);
  }
  return columns;
}

SheetCell leading_cell(const Row& row, std::size_t column, bool all_nodes, const Fleet& fleet) {
  const auto text = [&](const std::string& value) {
    return row.issues == 0 ? SheetCell{} : SheetCell{value};
  };
  const std::array<SheetCell, 5> cells = {{{fleet.nodes[row.node].name},
                                           {row.issues == 0},
                                           {static_cast<double>(row.issues)},
                                           text(row.category),
                                           text(row.details)}};
  return cells.at(all_nodes || column == 0 ? column : column + 2);
}

}  // namespace

Sheet diagnosis_sheet(const Fleet& fleet, const Standards& standards, const Diagnosis& diagnosis,
                      bool all_nodes) {
  std::vector<Row> rows(fleet.nodes.size());
  parallel_for(rows.size(), [&](std::size_t node) {
    rows[node] = row_of(static_cast<int>(node), fleet, standards, diagnosis);
    std::string& details = rows[node].details;
    details.resize(std::min(details.size(), kept_details));
    details.shrink_to_fit();
  });
  std::erase_if(rows, [&](const Row& row) { return !all_nodes && row.issues == 0; });
  Sheet sheet{.columns = {{"index"}}, .rows = rows.size()};
  std::vector<MetricColumn> metrics;
  if (all_nodes) {
    sheet.columns.push_back({.name = "Accept", .json_key = "diagnosis/accept"});
    sheet.columns.push_back({.name = "Number Of Issues", .json_key = "diagnosis/issue_num"});
    for (int column = 0; column < fleet.column_count(); ++column) {
      metrics.push_back({column, NumberStyle::Rounded});
    }
  } else {
    std::ranges::sort(rows, std::greater(), [](const Row& row) {
      return std::tuple<std::string_view, std::string_view, int>(row.category, row.details, -row.node);
    });
    metrics = ruled_columns(fleet, standards, diagnosis);
  }
  sheet.columns.push_back({.name = "Category", .json_key = "diagnosis/category"});
  sheet.columns.push_back({.name = "Defective Details", .json_key = "diagnosis/issue_details"});
  const std::size_t leading = sheet.columns.size();
  for (const MetricColumn& metric : metrics) {
    sheet.columns.push_back({fleet.columns[metric.column].name, metric.style});
  }
  if (sheet.rows * sheet.columns.size() > most_cells) {
    throw InputError(fmt::format("the table would have more cells than the limit of {}", most_cells));
  }
  sheet.cell = [&, leading, all_nodes, rows = std::move(rows), metrics = std::move(metrics)](
                   std::size_t at, std::size_t column) {
    const Row& row = rows[at];
    if (column + 1 == leading && row.details.size() == kept_details) {
      return SheetCell{row_of(row.node, fleet, standards, diagnosis).details};
    }
    if (column < leading) {
      return leading_cell(row, column, all_nodes, fleet);
    }
    const auto& [position, style, baseline] = metrics[column - leading];
    const double value = fleet.columns[position].at(row.node);
    return SheetCell{baseline ? (value - *baseline) / *baseline : value,
                     position < std::ssize(row.is_bad) && row.is_bad[position]};
  };
  sheet.find_whole_columns();
  return sheet;
}

}  // namespace sb
