#include "cli/verdict_options.hpp"

#include <fmt/core.h>

#include <array>

#include "diagnose/input/load.hpp"
#include "diagnose/learn.hpp"
#include "os/install_tree.hpp"
#include "report/figures_text.hpp"
#include "report/files.hpp"
#include "report/terminal.hpp"

namespace sb::cli {

double share_of_percent(double tolerance) {
  if (std::isnan(tolerance) || tolerance <= 0 || tolerance >= 100) {
    throw InputError("--tolerance must be above 0 and below 100");
  }
  return tolerance / 100;
}

void VerdictOptions::add_to(Command command) {
  command.option("-r,--rule-file", rule_file, "Judge by these rules; without, sb judges by itself")
      .value_name("FILE");
  command.option("-b,--baseline-file", baseline, "A baseline file, or the results of an earlier run")
      .value_name("PATH");
  command.option("--tolerance", tolerance_percent, "Without rules: the shortfall that matters")
      .value_name("PERCENT");
  command.option("--reference-file", reference_file, "Figures per GPU model, in place of the built-in ones")
      .value_name("FILE");
}

const Standards& VerdictOptions::standards() const {
  if (!standards_) {
    standards_ = {
        .rules = rule_file ? load_rules(*rule_file) : std::vector<Rule>{},
        .baseline = baseline ? std::optional(load_baseline(*baseline)) : std::nullopt,
        .references = load_references(reference_file.value_or(os::built_in_config("reference.yaml"))),
        .tolerance = share_of_percent(tolerance_percent)};
  }
  return *standards_;
}

void VerdictOptions::check() const {
  standards();
}

int VerdictOptions::judge_run(const std::filesystem::path& folder) const {
  const Fleet fleet = load_fleet(std::array{folder.string()});
  const Diagnosis diagnosis = diagnose(fleet, standards());
  std::string report;
  try {
    report = fmt::format("Report: {}\n",
                         write_diagnosis(folder, fleet, standards(), diagnosis, {"html"}).string());
  } catch (const std::system_error& error) {
    warn(error.what());
  }
  print(fmt::format("{}Results: {}\n{}\n{}", figures_text(fleet, standards()), folder.string(), report,
                    verdict_text(fleet, diagnosis)));
  return static_cast<int>(diagnosis.verdict());
}

}  // namespace sb::cli
