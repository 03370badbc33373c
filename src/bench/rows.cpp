#include "bench/rows.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/json.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

using Row = nlohmann::ordered_json;

void add_evidence(Row& row, const Evidence& evidence) {
  const Quality& quality = evidence.quality;
  row["samples"] = quality.samples;
  row["noise"] = quality.spread;
  row["error"] = quality.error;
  row["stall_share"] = quality.stall_share;
  row["stop"] = to_string(quality.stop);
  row["items_per_second"] = quality.iterations / quality.seconds;
  for (const auto& [name, value] : {std::pair{"bytes_per_second", evidence.bytes_per_second},
                                    {"bytes_processed", evidence.bytes_processed},
                                    {"flops", evidence.flops},
                                    {"share_of_peak", evidence.share_of_peak}}) {
    if (value) {
      row[name] = *value;
    }
  }
  if (const auto& conditions = evidence.conditions) {
    row["sm_clock_mhz"] = conditions->sm_clock_mhz;
    row["power_watts"] = conditions->power_watts;
    row["throttle_reasons"] = join(conditions->throttle_reasons, "; ");
  }
  for (const auto& [name, share] :
       {std::pair{"min", 0.0}, {"q1", 0.25}, {"median", 0.5}, {"q3", 0.75}, {"max", 1.0}}) {
    if (!evidence.series.empty()) {
      row[name] = quantile(evidence.series, share);
    }
  }
  row["series"] = evidence.series;
}

std::vector<Row> rows_of(const Sweep& sweep) {
  std::vector<Row> rows;
  for (const Result& result : sweep.results) {
    const Step& step = sweep.plan.steps.at(result.task.step);
    Row point = {{"axes", Row::object()}};
    for (const std::string& axis : sweep.axes) {
      point["axes"][axis] = join(step.arguments.at(axis), " ");
    }
    if (result.gpu) {
      point["gpu"] = result.gpu->index;
    }
    for (const Reading& reading : result.readings) {
      Row& row = rows.emplace_back(point);
      if (step.arguments.contains("run_count")) {
        row["run"] = reading.run;
      }
      row["metric"] = reading.metric;
      row["value"] = reading.value;
      row["unit"] = find_metric(*sweep.benchmark, reading.metric)->unit;
      if (reading.evidence) {
        add_evidence(row, *reading.evidence);
      }
    }
    for (const Problem& problem : result.problems) {
      Row& row = rows.emplace_back(point);
      row["status"] = std::array{"note", "skipped", "failed"}.at(static_cast<std::size_t>(problem.severity));
      row["reason"] = problem.text;
    }
  }
  return rows;
}

std::string with_prefix(double value) {
  const int thousands = std::clamp(static_cast<int>(std::log10(std::max(value, 1.0)) / 3), 0, 5);
  return fmt::format("{:.4g}{}", value / std::pow(1000, thousands),
                     std::array{"", "k", "M", "G", "T", "P"}.at(thousands));
}

std::string exact_cell(const std::string& /*column*/, const Row& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string readable_cell(const std::string& column, const Row& value) {
  if (!value.is_number_float()) {
    return exact_cell(column, value);
  }
  if (column == "noise" || column == "share_of_peak") {
    return fmt::format("{:.2f}%", 100 * value.get<double>());
  }
  return column == "value" ? fmt::format("{:.6g}", value.get<double>()) : with_prefix(value.get<double>());
}

/// Columns that no row fills are left out.
Table table_of(const Sweep& sweep, std::vector<std::string> columns,
               std::string (*cell)(const std::string&, const Row&)) {
  const std::vector<Row> rows = rows_of(sweep);
  std::erase_if(columns, [&](const std::string& column) {
    return std::ranges::none_of(rows, [&](const Row& row) { return row.contains(column); });
  });
  Table table = {sweep.axes};
  table.front().insert(table.front().end(), columns.begin(), columns.end());
  for (const Row& row : rows) {
    std::vector<std::string>& cells = table.emplace_back();
    for (const std::string& axis : sweep.axes) {
      cells.push_back(row["axes"][axis]);
    }
    for (const std::string& column : columns) {
      cells.push_back(row.contains(column) ? cell(column, row[column]) : "");
    }
  }
  return table;
}

}  // namespace

std::string sweep_markdown(const Sweep& sweep) {
  const Table table =
      table_of(sweep,
               {"gpu", "run", "metric", "value", "unit", "samples", "noise", "items_per_second",
                "bytes_per_second", "bytes_processed", "flops", "share_of_peak", "status", "reason"},
               readable_cell);
  return fmt::format("## {} on {}\n\n{}", sweep.benchmark->name, describe(sweep.hardware),
                     markdown_text(padded(table)));
}

std::string sweep_csv(const Sweep& sweep) {
  return csv_text(table_of(sweep,
                           {"gpu",
                            "run",
                            "metric",
                            "value",
                            "unit",
                            "samples",
                            "noise",
                            "error",
                            "stall_share",
                            "stop",
                            "items_per_second",
                            "bytes_per_second",
                            "bytes_processed",
                            "flops",
                            "share_of_peak",
                            "min",
                            "q1",
                            "median",
                            "q3",
                            "max",
                            "sm_clock_mhz",
                            "power_watts",
                            "throttle_reasons",
                            "status",
                            "reason"},
                           exact_cell));
}

std::string sweep_json(const Sweep& sweep) {
  const Row document = {{"sb_bench_format", format_version},    {"sb_version", version()},
                        {"benchmark", sweep.benchmark->name},   {"node", sweep.plan.hosts.front()},
                        {"hardware", describe(sweep.hardware)}, {"rows", rows_of(sweep)}};
  return dump(document, 2) + '\n';
}

}  // namespace sb
