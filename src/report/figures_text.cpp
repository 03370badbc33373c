#include "report/figures_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/wording.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

constexpr std::size_t most_lines_a_step = 10;
constexpr std::size_t longest_name = 70;

struct Line {
  std::string name;
  const Column* first = nullptr;
  std::vector<double> values;
  std::vector<double> shares_of_baseline;
};

/// A sweep is shown by the latency at its smallest size and the bandwidth at its largest.
bool is_shown(const Meaning& meaning,
              const std::map<std::string, std::pair<std::int64_t, std::int64_t>>& ends) {
  if (meaning.curve.empty()) {
    return meaning.role == Role::Figure || meaning.role == Role::Unknown;
  }
  const auto [smallest, largest] = ends.at(meaning.curve);
  return meaning.bytes == (meaning.better == Better::Lower ? smallest : largest);
}

std::vector<Line> lines_of(const Fleet& fleet, const Standards& standards) {
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> ends;
  for (const Column& column : fleet.columns) {
    const std::int64_t bytes = column.meaning.bytes;
    auto& [smallest, largest] = ends.try_emplace(column.meaning.curve, bytes, bytes).first->second;
    smallest = std::min(smallest, bytes);
    largest = std::max(largest, bytes);
  }
  std::vector<Line> lines;
  std::map<std::string, std::size_t> position_of;
  for (const Column& column : fleet.columns) {
    const Meaning& meaning = column.meaning;
    const std::vector<double> values = column.measurements();
    if (!is_shown(meaning, ends) || values.empty()) {
      continue;
    }
    const std::string& name =
        meaning.family.empty() || meaning.family.ends_with(":*") ? meaning.plain_name : meaning.family;
    const auto [found, is_new] = position_of.emplace(name, lines.size());
    Line& line = is_new ? lines.emplace_back(Line{column.name, &column}) : lines[found->second];
    line.name = is_new && !meaning.rank ? line.name : name;
    line.values.insert(line.values.end(), values.begin(), values.end());
    if (const Expectation* expected = standards.in_baseline(column);
        expected != nullptr && expected->value > 0) {
      line.shares_of_baseline.push_back(median(values) / expected->value);
    }
  }
  return lines;
}

}  // namespace

std::string figures_text(const Fleet& fleet, const Standards& standards) {
  const std::vector<Line> lines = lines_of(fleet, standards);
  const bool has_ranges = std::ranges::any_of(lines, [](const Line& line) { return line.values.size() > 1; });
  Table table = {{"Figure", has_ranges ? "Median" : "Value"}};
  if (has_ranges) {
    table.front().emplace_back("Range");
  }
  if (standards.baseline) {
    table.front().emplace_back("To baseline");
  }
  std::map<std::string, std::size_t> lines_by_step;
  for (const Line& line : lines) {
    if (++lines_by_step[line.first->meaning.step] > most_lines_a_step) {
      continue;
    }
    const std::string name =
        line.name.size() > longest_name ? line.name.substr(0, longest_name) + "..." : line.name;
    auto& row = table.emplace_back(std::vector{name, figure_text(median(line.values), line.first->meaning)});
    if (has_ranges) {
      const auto [least, most] = std::ranges::minmax(line.values);
      row.push_back(line.values.size() > 1 ? fmt::format("{} to {}", figure_text(least), figure_text(most))
                                           : "");
    }
    if (!line.shares_of_baseline.empty()) {
      row.push_back(fmt::format("{:+.1f}%", 100 * (median(line.shares_of_baseline) - 1)));
    }
  }
  std::string text = lines.empty() ? "" : aligned_text(table);
  for (const auto& [step, count] : lines_by_step) {
    if (count > most_lines_a_step) {
      text +=
          printable(fmt::format("and {} of {}", counted(count - most_lines_a_step, "more figure"), step)) +
          '\n';
    }
  }
  return text.empty() ? text : text + '\n';
}

}  // namespace sb
