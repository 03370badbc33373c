#include <algorithm>
#include <map>

#include "core/regex.hpp"
#include "diagnose/judge/stages.hpp"

namespace sb {
namespace {

constexpr int fewest_kin = 5;
/// A lone figure counts from this multiple of the usual bar.
constexpr double wider_bar = 2;

std::string without_sizes(std::string name) {
  static const Regex size(R"(_\d+(?=[_:]|$))");
  while (const auto found = size.search(name)) {
    name = replace_groups(name, *found, "");
  }
  return name;
}

/// By column, a number for the figures that would show the same fault: the sizes of a sweep on one part, or
/// else a subject's jittery figures or links. Unset where there are too few.
std::vector<std::optional<int>> kin_of(const Fleet& fleet, std::span<const ColumnVerdict> verdicts) {
  std::map<std::pair<Part, std::string>, std::vector<int>> sweeps;
  std::map<std::string_view, std::vector<int>> by_subject;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    if (!verdicts[position].bases.empty()) {
      sweeps[{column.meaning.part, without_sizes(column.name)}].push_back(position);
      if (column.meaning.is_jittery() || column.meaning.part.kind == Part::Kind::GpuLink) {
        by_subject[column.meaning.subject].push_back(position);
      }
    }
  }
  std::vector<std::optional<int>> kin(fleet.columns.size());
  int number = 0;
  const auto number_each = [&](const auto& sets) {
    for (const auto& [name, columns] : sets) {
      for (const int column : std::ssize(columns) >= fewest_kin ? columns : std::vector<int>{}) {
        kin[column] = number;
      }
      ++number;
    }
  };
  number_each(by_subject);
  number_each(sweeps);
  return kin;
}

}  // namespace

void excuse_lone_figures(const Judging& judging, std::span<const ColumnVerdict> verdicts,
                         Deviations& deviations) {
  const Fleet& fleet = judging.fleet;
  const std::vector<std::optional<int>> kin = kin_of(fleet, verdicts);
  for (const int node : judging.cohort.nodes) {
    // In its own runs sb has measured such a figure a second time.
    if (fleet.nodes[node].plan) {
      continue;
    }
    // Unset once a second figure shows it.
    std::map<int, std::optional<Deviation>> lone;
    for (const Deviation& deviation : deviations.of(node)) {
      if (kin[*deviation.column]) {
        std::optional<Deviation>& only = lone.try_emplace(*kin[*deviation.column], deviation).first->second;
        if (only && (only->column != deviation.column || deviation.kind != Deviation::Kind::Slow)) {
          only.reset();
        }
      }
    }
    for (auto& [number, only] : lone) {
      const Column* column = only ? &fleet.columns[*only->column] : nullptr;
      if (only && shortfall(column->at(node), only->expected, column->meaning.better) <
                      wider_bar * verdicts[*only->column].least_bar) {
        deviations.take(node, *only->column);
        only->kind = Deviation::Kind::Lone;
        deviations.add(*only);
      }
    }
  }
}

}  // namespace sb
