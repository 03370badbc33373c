#include "report/comparison_text.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "diagnose/wording.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

std::string change_text(const Change& change) {
  const Meaning& meaning = change.column->meaning;
  if (meaning.success()) {
    return change.after == meaning.success() ? "passes now" : "fails";
  }
  const bool is_better = (change.after > change.before) == (meaning.better == Better::Higher);
  const char* judged = is_better ? " better" : " worse";
  return fmt::format("{:+.1f}%{}", 100 * (change.after / change.before - 1),
                     meaning.better == Better::Neither ? "" : judged);
}

std::string table_text(const std::vector<Change>& changes, bool of_nodes) {
  Table table = {{"Node", "Figure", "First", "Second", "Change"}};
  for (const Change& change : changes) {
    const Column& column = *change.column;
    table.push_back(
        {std::string(trim(change.node + ' ' + change.part)),
         of_nodes ? column.name : std::string(without_rank(column.name)), figure_text(change.before),
         figure_text(change.after, column.meaning),
         change_text(change) +
             (change.more_figures > 0 ? fmt::format(" (and {} more)", change.more_figures) : "")});
  }
  for (auto& row : table) {
    row.erase(row.begin(), row.begin() + (of_nodes ? 0 : 1));
  }
  return changes.empty() ? "" : aligned_text(table) + '\n';
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  std::string text = table_text(comparison.of_fleet, false) + table_text(comparison.of_nodes, true);
  for (const std::string& note : comparison.notes) {
    text += fmt::format("Note: {}.\n", printable(note));
  }
  text += fmt::format("{} of {} changed beyond the noise", comparison.of_fleet.size(),
                      counted(comparison.figures, "figure"));
  if (comparison.common_nodes == 0) {
    return text + ". The runs have no node in common, so their medians were compared.\n";
  }
  return text + fmt::format("; {} changed apart from the rest, on {} in both runs.\n",
                            counted(comparison.of_nodes.size(), "part"),
                            counted(comparison.common_nodes, "node"));
}

}  // namespace sb
