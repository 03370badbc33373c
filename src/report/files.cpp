#include "report/files.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "diagnose/json_strings.hpp"
#include "os/files.hpp"
#include "report/diagnosis_sheet.hpp"
#include "report/for_scripts.hpp"
#include "report/numbers.hpp"
#include "report/page/page.hpp"
#include "report/sheet_text.hpp"
#include "report/workbook.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

/// The rows are a category and a line; `first_column` 1 leaves the category out.
Sheet summary_sheet(std::span<const std::pair<std::string, std::vector<SummaryLine>>> categories,
                    std::size_t first_column, int digits) {
  std::vector<std::pair<std::string_view, const SummaryLine*>> rows;
  for (const auto& [category, lines] : categories) {
    for (const SummaryLine& line : lines) {
      rows.emplace_back(category, &line);
    }
  }
  const std::array<SheetColumn, 4> columns = {{{"category"}, {"metric"}, {"statistics"}, {"values"}}};
  return {
      {columns.begin() + first_column, columns.end()}, rows.size(), [=](std::size_t row, std::size_t column) {
        const auto& [category, line] = rows[row];
        const SheetCell value =
            line->metric.empty() ? SheetCell{line->metric} : SheetCell{rounded(line->value, digits)};
        return std::array<SheetCell, 4>{{{std::string(category)}, {line->metric}, {line->statistic}, value}}
            .at(first_column + column);
      }};
}

}  // namespace

const std::vector<std::string>& diagnosis_formats() {
  static const std::vector<std::string> formats = {"html", "excel",    "json",      "jsonl",
                                                   "md",   "findings", "prometheus"};
  return formats;
}

const std::vector<std::string>& summary_formats() {
  static const std::vector<std::string> formats = {"md", "excel", "html"};
  return formats;
}

fs::path write_diagnosis(const fs::path& folder, const Fleet& fleet, const Standards& standards,
                         const Diagnosis& diagnosis, const ReportStyle& style) {
  const std::string& format = style.format;
  const auto sheet = [&] { return diagnosis_sheet(fleet, standards, diagnosis, style.all_nodes); };
  fs::path path = folder / (format == "findings" ? "diagnosis_findings.json" : "diagnosis_summary." + format);
  if (format == "excel") {
    write_workbook(path.replace_extension("xlsx"), {{"Raw Data", raw_sheet(fleet)}, {"Not Accept", sheet()}});
    return path;
  }
  os::OutputFile file(format == "prometheus" ? path.replace_extension("prom") : path);
  if (format == "html") {
    write_page(fleet, standards, diagnosis, sheet(), style.digits, file);
  } else if (format == "md") {
    write_markdown(sheet(), style.digits, file);
  } else if (format == "json") {
    write_json(sheet(), file);
  } else if (format == "jsonl") {
    write_json_lines(sheet(), file);
  } else if (format == "findings") {
    write_findings(fleet, diagnosis, file);
  } else {
    write_prometheus(fleet, diagnosis, file);
  }
  file.finish();
  return path;
}

fs::path write_summary(const fs::path& folder, const Fleet& fleet, const FleetSummary& summary,
                       const ReportStyle& style) {
  fs::path path = folder / ("results-summary." + style.format);
  if (style.format == "excel") {
    write_workbook(path.replace_extension("xlsx"),
                   {{"Raw Data", raw_sheet(fleet)},
                    {"Summary", summary_sheet(summary.categories, 0, style.digits), true}});
    return path;
  }
  os::OutputFile file(path);
  for (const auto& category : summary.categories) {
    const Sheet sheet = summary_sheet({&category, 1}, 1, style.digits);
    if (style.format == "md") {
      file.write(fmt::format("## {}\n", markdown_escaped(printable(category.first))));
      write_markdown(sheet, style.digits, file);
      file.write("\n");
    } else {
      file.write(fmt::format("<h2>{}</h2>\n", html_escaped(category.first)));
      write_html(sheet, style.digits, file);
    }
  }
  file.finish();
  return path;
}

fs::path write_baseline(const fs::path& folder, const std::map<std::string, std::string>& figures) {
  std::vector<std::string> members;
  members.reserve(figures.size());
  for (const auto& [name, number] : figures) {
    members.push_back(fmt::format("  {}: {}", json_string(name), number));
  }
  fs::path path = folder / "baseline.json";
  os::replace_file(path, fmt::format("{{\n{}\n}}", join(members, ",\n")));
  return path;
}

}  // namespace sb
