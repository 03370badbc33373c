#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "config/config.hpp"

namespace sb::cli {

/// The options that say what to run and where results go.
struct ConfigOptions {
  std::optional<std::string> file;
  std::optional<std::string> level;
  std::vector<std::string> overrides;
  std::optional<std::string> output_dir;

  void add_to(Command command);
  /// Also prints the config's warnings.
  Config load() const;
  std::filesystem::path output_folder() const;
};

}  // namespace sb::cli
