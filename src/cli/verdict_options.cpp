#include "cli/verdict_options.hpp"

#include <fmt/core.h>

#include "report/terminal.hpp"

namespace sb::cli {

void VerdictOptions::add_to(Command /*command*/) {}

void VerdictOptions::check() const {}

int VerdictOptions::judge_run(const std::filesystem::path& folder) const {
  const Diagnosis diagnosis = diagnose(read_run_records(folder));
  print(fmt::format("Results: {}\n{}", folder.string(), terminal_text(diagnosis)));
  return static_cast<int>(diagnosis.verdict());
}

}  // namespace sb::cli
