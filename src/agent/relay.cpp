#include <unistd.h>

#include <cstdio>

#include "agent/roles.hpp"
#include "core/frames.hpp"
#include "os/channel.hpp"
#include "os/signals.hpp"

namespace sb {

void run_relay(Mailbox& mailbox) {
  os::Channel from_sb{os::FileDescriptor(STDIN_FILENO)};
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
    std::fflush(stdout);
  }
  mailbox.flush(Seconds(1));
}

}  // namespace sb
