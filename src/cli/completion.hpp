#pragma once

#include <span>
#include <string>
#include <vector>

namespace sb::cli {

/// A command as a shell needs to know it. What the help leaves out is not in it.
struct Outline {
  struct Option {
    /// With their dashes; a positional's has none.
    std::vector<std::string> names;
    std::string help;
    bool takes_value = false;
    std::vector<std::string> choices;
  };

  std::string name;
  std::string help;
  std::vector<Option> options;
  std::vector<Outline> subcommands;
};

/// What the last of the `words` after "sb" may become: a line each, with a tab and its help. Without any, the
/// scripts in completion/ offer file names.
std::string completions(const Outline& root, std::span<const std::string> words);

}  // namespace sb::cli
