#include <fmt/core.h>

#include <memory>

#include "benchmarks/storage/mlperf/results.hpp"
#include "cli/commands.hpp"
#include "cli/report_options.hpp"
#include "diagnose/learn.hpp"
#include "diagnose/rules/generate_baseline.hpp"
#include "report/files.hpp"
#include "report/numbers.hpp"

namespace sb::cli {
namespace {

struct SummaryOptions {
  ReportOptions report;
  std::string rule_file;
  std::string format = "md";
};

int summary(const SummaryOptions& options) {
  const std::vector<SummaryRule> rules = load_summary_rules(options.rule_file);
  const Fleet fleet = options.report.load();
  const FleetSummary summary = summarize_fleet(fleet, rules);
  const auto path =
      write_summary(options.report.output_folder(), fleet, summary, {options.format, options.report.digits});
  print(fmt::format("Summary: {}\n", path.string()));
  return std::max(warn_of(fleet.problems), warn_of(summary.problems));
}

void add_summary(Command command) {
  const auto options = std::make_shared<SummaryOptions>();
  options->report.add_to(command);
  command.option("-r,--rule-file", options->rule_file, "Which metrics and statistics")
      .value_name("FILE")
      .required();
  command.option("--output-file-format", options->format, "The file's format").one_of(summary_formats());
  options->report.add_rounding_to(command);
  command.on_run([options] { return summary(*options); });
}

struct GenerateOptions {
  ReportOptions report;
  std::string summary_rule_file;
  std::optional<std::string> diagnosis_rule_file;
  std::optional<std::string> baseline;
};

int generate(const GenerateOptions& options) {
  const std::vector<SummaryRule> summary_rules = load_summary_rules(options.summary_rule_file);
  const std::vector<Rule> rules =
      options.diagnosis_rule_file ? load_rules(*options.diagnosis_rule_file) : std::vector<Rule>{};
  const Baseline given = options.baseline ? load_baseline(*options.baseline) : Baseline{};
  const Fleet fleet = options.report.load();
  const GeneratedBaseline generated = generate_baseline(fleet, summary_rules, rules);

  std::map<std::string, std::string> figures;
  for (const auto& [name, expected] : given.figures) {
    if (std::isfinite(expected.value)) {
      figures[name] = fmt::format("{}", expected.value);
    }
  }
  for (const auto& [name, figure] : generated.figures) {
    figures.emplace(name, rounded_text(figure.value, figure.is_exact ? 0 : options.report.digits));
  }
  if (!generated.figures.empty()) {
    print(fmt::format("Baseline: {}\n", write_baseline(options.report.output_folder(), figures).string()));
  }
  return std::max(warn_of(fleet.problems), warn_of(generated.problems));
}

void add_generate_baseline(Command command) {
  const auto options = std::make_shared<GenerateOptions>();
  options->report.add_to(command);
  command
      .option("--summary-rule-file", options->summary_rule_file,
              "Which metrics, and how to pool them; also -sr")
      .value_name("FILE")
      .required();
  command
      .option("--diagnosis-rule-file", options->diagnosis_rule_file,
              "Drop the values that break these rules; also -dr")
      .value_name("FILE");
  command.option("-b,--baseline-file", options->baseline, "Figures to keep as they are").value_name("FILE");
  options->report.add_rounding_to(command);
  command.on_run([options] { return generate(*options); });
}

void add_mlperf_report(Command command) {
  const auto tree = std::make_shared<std::string>();
  command.option("tree", *tree, "A folder with five runs of MLPerf Storage v1.0").required();
  command.on_run([tree] {
    print(mlperf::report_text(*tree));
    return 0;
  });
}

}  // namespace

void add_result(Command root) {
  Command result = root.subcommand("result", "SuperBench's commands for results");
  add_result_diagnosis(result);
  add_summary(result.subcommand("summary", "Write statistics of the metrics over all nodes"));
  add_generate_baseline(
      result.subcommand("generate-baseline", "Write the means of the metrics as a baseline"));
  add_mlperf_report(result.subcommand("mlperf-report", "Print mlperf_storage_report.json for a result tree"));
}

}  // namespace sb::cli
