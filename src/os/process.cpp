#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "os/file_descriptor.hpp"
#include "os/install_tree.hpp"

namespace sb::os {
namespace {

constexpr Seconds stuck_after{10};

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(std::vector<std::string> words, const Command& command, bool close_others) {
  std::vector<std::string> settings;
  settings.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) {
    settings.push_back(fmt::format("{}={}", name, value));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [theirs, ours] : command.descriptors) {
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  if (!command.descriptors.contains(STDIN_FILENO)) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (close_others) {
    posix_spawn_file_actions_addclosefrom_np(&actions, command.descriptors.rbegin()->first + 1);
  }
  // A session of its own keeps the terminal's Ctrl-C from the child: we decide how it ends.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);

  pid_t child = 0;
  const int error = posix_spawn(&child, words.front().c_str(), &actions, &attributes, c_strings(words).data(),
                                c_strings(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  }
  return child;
}

}  // namespace

std::string describe(const ExitStatus& status) {
  if (status.signal == 0) {
    return fmt::format("exited with status {}", status.code);
  }
  const char* name = sigabbrev_np(status.signal);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", status.signal);
}

void start_detached(const Command& command) {
  spawn(command.words, command, true);
}

void become(std::vector<std::string> words) {
  execvp(words.front().c_str(), c_strings(words).data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + words.front());
}

Process::Process(const Command& command) {
  std::vector<std::string> words{helper_path("sb-keeper")};
  if (command.linger) {
    words.emplace_back("--linger");
  }
  words.push_back(std::to_string(getpid()));
  words.insert(words.end(), command.words.begin(), command.words.end());
  keeper_ = spawn(std::move(words), command, false);
}

Process::~Process() {
  stop();
  if (!stuck()) {
    wait(stuck_after);
  }
}

void Process::stop() {
  if (!status_ && !stopped_at_) {
    stopped_at_ = Clock::now();
    kill(keeper_, SIGTERM);
    kill(keeper_, SIGCONT);
  }
}

bool Process::stuck() const {
  return stopped_at_ && Clock::now() - *stopped_at_ > stuck_after;
}

std::optional<ExitStatus> Process::poll() {
  int status = 0;
  if (!status_ && waitpid(keeper_, &status, WNOHANG) == keeper_) {
    status_ = WIFSIGNALED(status) ? ExitStatus{128 + WTERMSIG(status), WTERMSIG(status)}
                                  : ExitStatus{WEXITSTATUS(status)};
  }
  return status_;
}

std::optional<ExitStatus> Process::wait(Seconds timeout) {
  const Instant deadline = Clock::now() + timeout;
  while (!poll() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return status_;
}

}  // namespace sb::os
