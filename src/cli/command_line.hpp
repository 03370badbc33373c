#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace sb::cli {

/// The exit code for bad usage or input; 1 is kept for faulty nodes.
inline constexpr int could_not_tell = 2;

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& one_of(const std::vector<std::string>& choices);
  Option& value_name(const std::string& name);
  /// Accepted for SuperBench's scripts, and left out of the help.
  Option& hidden();

 private:
  CLI::Option* option_;
};

/// A command of sb. It stands in front of CLI11, which takes each file that includes it ten seconds to
/// compile.
class Command {
 public:
  Command(CLI::App* app, int* exit_code) : app_(app), exit_code_(exit_code) {}

  Command subcommand(const std::string& name, const std::string& help);

  // Names are as in "-c,--config-file"; a name without dashes is positional. Values must outlive the parse.
  Option option(const std::string& names, std::string& value, const std::string& help);
  Option option(const std::string& names, std::optional<std::string>& value, const std::string& help);
  Option option(const std::string& names, std::vector<std::string>& values, const std::string& help);
  Option option(const std::string& names, int& value, const std::string& help);
  Option option(const std::string& names, double& value, const std::string& help);
  Option flag(const std::string& names, bool& value, const std::string& help);

  /// `action` gives the exit code.
  void on_run(std::function<int()> action);

 private:
  CLI::App* app_;
  int* exit_code_;
};

/// Parses the words after "sb" against the commands that `define` adds, and runs the one chosen. After
/// `--complete`, it prints what the last word may become.
int run_command_line(const std::vector<std::string>& words, const std::function<void(Command root)>& define);

/// Writes the result to standard output. Throws if it cannot, so that a lost result is no success.
void print(const std::string& text);
void warn(const std::string& text);

}  // namespace sb::cli
