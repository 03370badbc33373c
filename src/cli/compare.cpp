#include <array>
#include <memory>

#include "cli/commands.hpp"
#include "cli/report_options.hpp"
#include "cli/verdict_options.hpp"
#include "diagnose/input/load.hpp"
#include "report/comparison_text.hpp"

namespace sb::cli {
namespace {

struct CompareOptions {
  std::string first;
  std::string second;
  double tolerance_percent = 2;
};

int compare_command(const CompareOptions& options) {
  const double tolerance = share_of_percent(options.tolerance_percent);
  const Fleet before = load_fleet(std::array{options.first});
  const Fleet after = load_fleet(std::array{options.second});
  const Comparison comparison = compare(before, after, tolerance);
  print(comparison_text(comparison));
  if (comparison.figures == 0) {
    throw InputError("the two runs have no figure in common");
  }
  return std::max(warn_of(before.problems), warn_of(after.problems));
}

}  // namespace

void add_compare(Command root) {
  const auto options = std::make_shared<CompareOptions>();
  Command command = root.subcommand("compare", "Show what changed between two runs, beyond their noise");
  command.option("first", options->first, "A run folder or a result file").value_name("PATH").required();
  command.option("second", options->second, "Another").value_name("PATH").required();
  command.option("--tolerance", options->tolerance_percent, "The smallest change to show")
      .value_name("PERCENT");
  command.on_run([options] { return compare_command(*options); });
}

}  // namespace sb::cli
