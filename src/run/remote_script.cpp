#include "run/remote_script.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <list>

#include "core/text.hpp"
#include "os/channel.hpp"
#include "os/environment.hpp"
#include "os/memory_file.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "run/remote_shell.hpp"

namespace sb {
namespace {

constexpr std::size_t most_at_once = 32;
constexpr std::chrono::minutes time_limit{60};
/// A site's own remote shell need not pass the exit status on.
constexpr std::string_view done_mark = "@sb-done";

class Attempt {
 public:
  Attempt(std::size_t host, std::vector<std::string> words, os::FileDescriptor input, os::Ends output)
      : host_(host),
        input_(std::move(input)),
        output_(std::move(output.ours)),
        process_({.words = std::move(words),
                  .environment = os::environment_with_path(),
                  .descriptors = {{STDIN_FILENO, input_.get()},
                                  {STDOUT_FILENO, output.theirs.get()},
                                  {STDERR_FILENO, output.theirs.get()}}}) {}

  std::size_t host() const { return host_; }
  const std::optional<std::string>& trouble() const { return trouble_; }

  /// True when it is over.
  bool advance(Seconds patience) {
    const auto status = process_.poll();
    const Instant now = Clock::now();
    for (const std::string& line : output_.receive()) {
      done_ = done_ || line.ends_with(done_mark);
      last_line_ = trim(line).empty() ? last_line_ : trim(line);
      last_moved_ = now;
    }
    if (const off_t sent = lseek(input_.get(), 0, SEEK_CUR); std::exchange(sent_, sent) != sent) {
      last_moved_ = now;
    }
    if (!status && now - last_moved_ > patience) {
      give_up(fmt::format("it did not answer for {} s", patience.count()));
    } else if (!status && now - started_ > time_limit) {
      give_up(fmt::format("it did not finish in {} minutes", time_limit.count()));
    } else if (status && !done_ && !trouble_) {
      trouble_ = last_line_.empty() ? "its shell " + describe(*status) : last_line_;
    }
    return status || process_.stuck();
  }

 private:
  void give_up(std::string trouble) {
    trouble_ = std::move(trouble);
    process_.stop();
  }

  std::size_t host_;
  os::FileDescriptor input_;
  os::Channel output_;
  os::Process process_;
  off_t sent_ = 0;
  Instant started_ = Clock::now();
  Instant last_moved_ = started_;
  bool done_ = false;
  std::string last_line_;
  std::optional<std::string> trouble_;
};

}  // namespace

Troubles run_on_hosts(std::span<const Host> hosts, const RemoteScript& script) {
  const os::MemoryFile input(script.input);
  const std::string line =
      script_line(fmt::format("set -e; {}; echo {}", script.text, done_mark), script.arguments);
  Troubles troubles(hosts.size(), "it was interrupted");
  std::list<Attempt> attempts;
  for (std::size_t next = 0; (next < hosts.size() || !attempts.empty()) && os::stop_signal() == 0;) {
    for (; next < hosts.size() && attempts.size() < most_at_once; ++next) {
      std::vector<std::string> words = remote_shell(hosts[next], os::environment());
      words.push_back(line);
      attempts.emplace_back(next, std::move(words), input.open_anew(), os::make_pipe());
    }
    os::wait_for_any({}, Seconds(0.01));
    attempts.remove_if([&](Attempt& attempt) {
      const bool over = attempt.advance(script.patience);
      if (over) {
        troubles[attempt.host()] = attempt.trouble();
      }
      return over;
    });
  }
  return troubles;
}

}  // namespace sb
