#include "bench/clock_lock.hpp"

#include <unistd.h>

#include "core/error.hpp"
#include "os/install_tree.hpp"

namespace sb {

ClockLock::ClockLock(int megahertz, const Variables& environment)
    : ClockLock(megahertz, environment, os::make_socket_pair()) {}

ClockLock::ClockLock(int megahertz, const Variables& environment, os::Ends ends)
    : holder_({{os::helper_path("sb-clock-lock"), std::to_string(megahertz)},
               environment,
               {{STDIN_FILENO, ends.theirs.get()}, {STDERR_FILENO, ends.theirs.get()}}}),
      channel_(std::move(ends.ours)) {
  ends.theirs = {};
  std::vector<std::string> answer;
  for (const Instant deadline = Clock::now() + Seconds(60);
       answer.empty() && !channel_.closed() && Clock::now() < deadline;) {
    os::wait_for(channel_, Seconds(1));
    answer = channel_.receive();
  }
  if (answer.empty() || answer.front() != "locked") {
    throw Unavailable("the clocks cannot be locked: " +
                      (answer.empty() ? "the driver gave no answer" : answer.front()));
  }
}

}  // namespace sb
