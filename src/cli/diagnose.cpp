#include <memory>

#include "cli/commands.hpp"
#include "cli/verdict_options.hpp"
#include "diagnose/input/load.hpp"
#include "report/terminal.hpp"

namespace sb::cli {

void add_diagnose(Command root) {
  const auto inputs = std::make_shared<std::vector<std::string>>();
  const auto options = std::make_shared<VerdictOptions>();
  Command command = root.subcommand("diagnose", "Judge a run, and name the bad nodes and parts");
  command.option("results", *inputs, "Run folders or result files").required();
  options->add_to(command);
  command.on_run([=] {
    const Standards& standards = options->standards();
    const Fleet fleet = load_fleet(*inputs);
    const Diagnosis diagnosis = diagnose(fleet, standards);
    print(verdict_text(fleet, diagnosis));
    return static_cast<int>(diagnosis.verdict());
  });
}

}  // namespace sb::cli
