#include "diagnose/rules/unruled_failures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "diagnose/wording.hpp"

namespace sb {

void add_unruled_failures(const Fleet& fleet, Diagnosis& diagnosis) {
  std::vector<bool> is_ruled(fleet.columns.size());
  for (const RuledColumn& entry : diagnosis.ruled_columns) {
    is_ruled[entry.column] = true;
  }
  std::map<int, std::vector<int>> failures;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    const std::optional<double> success = is_ruled[position] ? std::nullopt : column.meaning.success();
    for (int node = column.first_node; success && node < column.end_node(); ++node) {
      if (std::abs(column.at(node) - *success) > 0 && !fleet.nodes[node].plan) {
        failures[node].push_back(position);
      }
    }
  }
  for (const auto& [node, columns] : failures) {
    const Column& first = fleet.columns[columns.front()];
    if (std::ranges::none_of(diagnosis.deviations.of(node), &Deviation::counts)) {
      diagnosis.findings.push_back(
          {node,
           "failed, with no rule for it",
           {Severity::Unverified,
            fmt::format("{} is {}, expected {}{}", first.name, figure_text(first.at(node)),
                        *first.meaning.success(), and_more_figures(columns.size())),
            "Read that benchmark's log, and add a failure_check rule for it."},
           columns});
    }
  }
}

}  // namespace sb
