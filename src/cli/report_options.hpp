#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "diagnose/fleet.hpp"

namespace sb::cli {

/// The options of every command that reads results and writes files about them.
struct ReportOptions {
  std::vector<std::string> inputs;
  std::optional<std::string> data_file;
  std::optional<std::string> output_dir;
  int digits = 2;

  /// `default_folder` says in the help where files go without --output-dir.
  void add_to(Command command, const std::string& default_folder = "outputs/<date>_<time>");
  void add_rounding_to(Command command);

  Fleet load() const;
  /// Makes a new one if none was given.
  std::filesystem::path output_folder() const;
};

/// Tells of each on standard error, and gives the exit code.
int warn_of(const std::vector<Problem>& problems);

}  // namespace sb::cli
