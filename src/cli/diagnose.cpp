#include <memory>

#include "cli/commands.hpp"
#include "report/terminal.hpp"

namespace sb::cli {

void add_diagnose(Command root) {
  const auto folder = std::make_shared<std::string>();
  Command command = root.subcommand("diagnose", "Judge a run, and name the bad nodes and parts");
  command.option("run", *folder, "The output folder of a run").required();
  command.on_run([folder] {
    const Diagnosis diagnosis = diagnose(read_run_records(*folder));
    print(terminal_text(diagnosis));
    return static_cast<int>(diagnosis.verdict());
  });
}

}  // namespace sb::cli
