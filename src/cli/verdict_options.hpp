#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/command_line.hpp"
#include "diagnose/diagnosis.hpp"

namespace sb::cli {

/// The options that say how a run is judged.
struct VerdictOptions {
  std::optional<std::string> rule_file;
  std::optional<std::string> baseline;
  std::optional<std::string> reference_file;
  double tolerance_percent = 100 * Standards().tolerance;

  void add_to(Command command);
  /// Finds mistakes in the files that they name, before anything runs.
  void check() const;
  /// Prints the verdict on a run that has just ended, and gives the exit code.
  int judge_run(const std::filesystem::path& folder) const;

  /// The files are read once, so a run may replace the one that is its baseline.
  const Standards& standards() const;

 private:
  mutable std::optional<Standards> standards_;
};

/// The value of a --tolerance. Throws InputError.
double share_of_percent(double tolerance);

}  // namespace sb::cli
