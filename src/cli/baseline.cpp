#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/report_options.hpp"
#include "cli/verdict_options.hpp"
#include "core/text.hpp"
#include "diagnose/learn.hpp"
#include "diagnose/learn_rules.hpp"
#include "diagnose/wording.hpp"
#include "os/files.hpp"
#include "report/files.hpp"

namespace sb::cli {
namespace {

struct BaselineOptions {
  ReportOptions report;
  double tolerance_percent = 100 * Standards().tolerance;
};

std::string left_out_text(const Fleet& fleet, const Diagnosis& diagnosis) {
  const std::vector<Cohort> cohorts = fleet.cohorts();
  std::vector<std::string> faulty;
  std::vector<std::string> unlike;
  for (const Cohort& cohort : cohorts) {
    for (const int node : cohort.nodes) {
      if (&cohort != &cohorts.front()) {
        unlike.push_back(fleet.nodes[node].name);
      } else if (diagnosis.verdict_of(node) == Verdict::Faulty) {
        faulty.push_back(fleet.nodes[node].name);
      }
    }
  }
  const std::size_t like = cohorts.front().nodes.size();
  std::string text = faulty.size() == like
                         ? "Every node is faulty, so only the faulty figures were left out.\n"
                         : fmt::format("Learned from {}.\n", counted(like - faulty.size(), "node"));
  if (!faulty.empty() && faulty.size() < like) {
    text += printable(fmt::format("Left out as faulty: {}.", some_of(faulty))) + '\n';
  }
  if (!unlike.empty()) {
    text += printable(fmt::format("Left out for their other hardware: {}.", some_of(unlike))) + '\n';
  }
  return text;
}

int learn(const BaselineOptions& options) {
  const Standards standards{.tolerance = share_of_percent(options.tolerance_percent)};
  const Fleet fleet = options.report.load();
  const Diagnosis diagnosis = diagnose(fleet, standards);
  const Baseline baseline = learn_baseline(fleet, diagnosis);
  std::map<std::string, std::string> figures;
  bool has_figure = false;
  for (const auto& [name, expected] : baseline.figures) {
    const Role role = meaning_of(name).role;
    figures[name] =
        role == Role::Figure ? fmt::format("{:.7g}", expected.value) : fmt::format("{}", expected.value);
    has_figure = has_figure || role != Role::ReturnCode;
  }
  if (!has_figure) {
    throw InputError("these results hold no figures to learn from");
  }
  const std::filesystem::path folder = options.report.output_folder();
  const std::filesystem::path rules = folder / "rules.yaml";
  // It is meant to be edited, and edits must not be lost.
  os::set_aside(rules);
  os::replace_file(rules, learn_rules(fleet, baseline, standards.tolerance));
  print(fmt::format("{}Baseline: {}\nRules: {}\n", left_out_text(fleet, diagnosis),
                    write_baseline(folder, figures).string(), rules.string()));
  return warn_of(fleet.problems);
}

}  // namespace

void add_baseline(Command root) {
  const auto options = std::make_shared<BaselineOptions>();
  Command command =
      root.subcommand("baseline", "Learn a baseline and a rule file from the healthy nodes of a run");
  options->report.add_to(command);
  command.option("--tolerance", options->tolerance_percent, "The shortfall that matters")
      .value_name("PERCENT");
  command.on_run([options] { return learn(*options); });
}

}  // namespace sb::cli
