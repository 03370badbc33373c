#pragma once

#include <filesystem>

#include "cli/command_line.hpp"

namespace sb::cli {

/// The options that say how a run is judged.
struct VerdictOptions {
  void add_to(Command command);
  /// Finds mistakes in the files that they name, before anything runs.
  void check() const;
  /// Prints the verdict on a run that has just ended, and gives the exit code.
  int judge_run(const std::filesystem::path& folder) const;
};

}  // namespace sb::cli
