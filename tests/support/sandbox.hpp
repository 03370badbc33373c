#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "os/process.hpp"

namespace sb::test {

struct Finished {
  int exit_code = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Finished& finished);

using Metrics = std::map<std::string, double>;

/// A scratch folder in which the real programs run. Paths are relative to it.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();

  std::filesystem::path path(const std::string& name = "") const { return root_ / name; }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  /// A flat JSON object of numbers, such as results-summary.json.
  Metrics metrics(const std::string& name) const;

  /// Runs a shell line with `sb` on its PATH.
  Finished run(const std::string& line);
  /// The same in the background; `signal` reaches the line's last command, which should start with `exec`.
  void start(const std::string& line);
  void signal(int number) const;
  Finished finish();

  /// Waits a while for a file to hold `text`.
  bool wait_for_text(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path root_;
  std::unique_ptr<os::Process> process_;
};

/// Waits a while for `condition`.
bool eventually(const std::function<bool()>& condition);

/// Whether the process whose id a check wrote to `pid_text` still runs.
bool is_running(const std::string& pid_text);

/// A config of `command` entries, each given as its annotation and the inside of its flow map.
std::string command_config(const std::vector<std::pair<std::string, std::string>>& entries);

}  // namespace sb::test
