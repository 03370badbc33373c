#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "agent/roles.hpp"
#include "core/frames.hpp"
#include "os/channel.hpp"
#include "os/signals.hpp"

namespace sb {
namespace {

/// A process that has ended has no program any more, even before its parent has noticed.
bool has_ended(pid_t process) {
  std::error_code error;
  std::ignore = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), error);
  return error == std::errc::no_such_file_or_directory;
}

}  // namespace

void run_relay(Mailbox& mailbox, pid_t sb) {
  os::Channel from_sb{os::FileDescriptor(STDIN_FILENO)};
  Instant last_heartbeat;
  while (!from_sb.closed() && os::stop_signal() == 0) {
    os::wait_for(from_sb, mailbox.pause());
    for (const std::string& line : from_sb.receive()) {
      if (const auto frame = parse_frame(line)) {
        mailbox.send(frame->host + 1, std::string(frame->message));
      }
    }
    while (const auto letter = mailbox.receive()) {
      std::puts(to_line({letter->rank - 1, letter->text}).c_str());
    }
    if (Clock::now() - last_heartbeat > heartbeat_interval) {
      last_heartbeat = Clock::now();
      std::puts(to_line({relay_itself, ""}).c_str());
    }
    std::fflush(stdout);
  }
  if (has_ended(sb)) {
    for (int rank = relay_rank + 1; rank < mailbox.size(); ++rank) {
      mailbox.send(rank, std::string(farewell));
    }
  }
  mailbox.flush(Seconds(0.2));
}

}  // namespace sb
