#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/shell_words.hpp"
#include "core/time.hpp"

namespace sb::os {

struct ExitStatus {
  /// As a shell gives it: 128 plus the signal if one ended the process.
  int code = 0;
  int signal = 0;
};

/// "exited with status 3", "was killed by SIGSEGV".
std::string describe(const ExitStatus& status);

struct Command {
  /// The first is looked up in PATH.
  std::vector<std::string> words;
  Variables environment;
  /// The child's descriptor, and ours that becomes it. Without a 0, its standard input is empty.
  std::map<int, int> descriptors;
  /// What the child started goes on after its exit, until the Process is stopped.
  bool linger = false;
};

/// Starts a program that nothing here watches or ends, with only the descriptors named. It must end itself.
void start_detached(const Command& command);

/// Turns this process into another program, which is looked up in PATH. Throws if it cannot.
[[noreturn]] void become(std::vector<std::string> words);

/// A child and all that it starts. They run under sb-keeper, which ends every one of them when the child
/// exits, when `stop` is called, or when the thread that started it dies.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Stops it and waits, but not for ever: a process stuck in a driver survives SIGKILL.
  ~Process();

  /// SIGTERM, then SIGKILL after a second. Does not wait.
  void stop();
  /// Set once the child and all its descendants are gone.
  std::optional<ExitStatus> poll();
  std::optional<ExitStatus> wait(Seconds timeout);
  /// It was stopped so long ago that waiting is of no more use.
  bool stuck() const;

 private:
  pid_t keeper_ = 0;
  std::optional<Instant> stopped_at_;
  std::optional<ExitStatus> status_;
};

}  // namespace sb::os
