// sb-keeper [--linger] PARENT_PID PROGRAM [ARGUMENT...]
//
// Runs a program, and makes sure that nothing which it starts outlives it. Orphans fall to the keeper,
// also those that left their session, so its descendants are exactly the processes to end.
// With --linger they outlive the program, and end only when the keeper is stopped or its parent dies.

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace {

constexpr std::chrono::seconds grace{1};
constexpr timespec between_looks{.tv_nsec = 50'000'000};
constexpr int cannot_run = 127;

pid_t number(const char* text) {
  return static_cast<pid_t>(std::strtol(text, nullptr, 10));
}

pid_t parent_of(pid_t process) {
  std::array<char, 512> status{};
  if (std::FILE* file = std::fopen(("/proc/" + std::to_string(process) + "/stat").c_str(), "r")) {
    std::ignore = std::fread(status.data(), 1, status.size() - 1, file);
    std::fclose(file);
  }
  // The line reads "pid (name) S ppid", and the name may hold anything.
  const char* name_end = std::strrchr(status.data(), ')');
  return name_end == nullptr ? 0 : number(name_end + std::strlen(") S "));
}

std::vector<pid_t> descendants() {
  std::map<pid_t, std::vector<pid_t>> children;
  if (DIR* processes = opendir("/proc")) {
    while (const dirent* entry = readdir(processes)) {
      if (const pid_t process = number(entry->d_name); process > 0) {
        children[parent_of(process)].push_back(process);
      }
    }
    closedir(processes);
  }
  std::vector<pid_t> found = children[getpid()];
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::vector<pid_t>& more = children[found[i]];
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

class Keeper {
 public:
  Keeper() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
      sigaddset(&awaited_, signal);
    }
    sigprocmask(SIG_SETMASK, &awaited_, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
  }

  void start(char** words) {
    child_ = fork();
    if (child_ == 0) {
      sigprocmask(SIG_UNBLOCK, &awaited_, nullptr);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      // In a group of its own, a script's `kill 0` spares the keeper.
      setpgid(0, 0);
      execvp(words[0], words);
    }
    if (child_ <= 0) {
      std::fprintf(stderr, "cannot run %s: %s\n", words[0], std::strerror(errno));
      _exit(cannot_run);
    }
  }

  void wait_for_exit_or_stop(bool linger) {
    // The program is then the last to hold it, so the parent sees when the program has ended.
    close(STDIN_FILENO);
    for (bool any_left = true; linger ? any_left : !status_;) {
      const int signal = sigwaitinfo(&awaited_, nullptr);
      if (signal > 0 && signal != SIGCHLD) {
        return;
      }
      any_left = reap();
    }
  }

  /// The program sees its input end with the parent, and may have last words to pass on.
  void wait_a_little() {
    for (const auto until = std::chrono::steady_clock::now() + grace;
         reap() && !status_ && std::chrono::steady_clock::now() < until;) {
      sigtimedwait(&awaited_, nullptr, &between_looks);
    }
  }

  void end_descendants() {
    const auto kill_at = std::chrono::steady_clock::now() + grace;
    for (bool warned = false; reap(); warned = true) {
      const bool overdue = std::chrono::steady_clock::now() >= kill_at;
      for (const pid_t process : overdue || !warned ? descendants() : std::vector<pid_t>{}) {
        kill(process, overdue ? SIGKILL : SIGTERM);
      }
      sigtimedwait(&awaited_, nullptr, &between_looks);
    }
  }

  /// Ends the way that the program did.
  int mirror_status() const {
    const int status = status_.value_or(0);
    if (WIFSIGNALED(status)) {
      constexpr rlimit no_core{};
      setrlimit(RLIMIT_CORE, &no_core);
      std::raise(WTERMSIG(status));
      sigprocmask(SIG_UNBLOCK, &awaited_, nullptr);
    }
    return WEXITSTATUS(status);
  }

 private:
  /// False once no child is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == child_) {
        status_ = status;
      }
    }
    return ended == 0;
  }

  sigset_t awaited_{};
  pid_t child_ = 0;
  std::optional<int> status_;
};

}  // namespace

int main(int count, char** words) {
  Keeper keeper;
  const bool linger = count > 1 && std::strcmp(words[1], "--linger") == 0;
  if (linger) {
    ++words;
    --count;
  }
  // A parent that died before the death signal was set up sent none.
  if (count < 3 || getppid() != number(words[1])) {
    std::fputs("sb-keeper is started by sb, not by hand\n", stderr);
    return cannot_run;
  }
  keeper.start(words + 2);
  keeper.wait_for_exit_or_stop(linger);
  if (linger && getppid() != number(words[1])) {
    keeper.wait_a_little();
  }
  keeper.end_descendants();
  return keeper.mirror_status();
}
