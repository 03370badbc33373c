// sb-agent VERSION probe
// sb-agent VERSION relay SB_PID
// sb-agent VERSION host LEASE_SECONDS RUN HOST_NUMBER...
//
// The version comes first, so that an sb of any other version gets a clear answer.

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "agent/roles.hpp"
#include "core/frames.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/signals.hpp"

namespace sb {
namespace {

void serve(const std::vector<std::string>& words) {
  if (words[0] != version()) {
    fmt::print("{}it has sb {}, and this is {}\n", refusal_mark, version(), words[0]);
    return;
  }
  if (words[1] == "probe") {
    fmt::print("{}\n", ready_mark);
    return;
  }
  const bool is_relay = words[1] == "relay";
  // MPI_Init waits for ever for a host that has gone, and sb's word to end comes only after it.
  alarm(is_relay ? 0 : static_cast<unsigned>(parse_real(words.at(2))));
  Mailbox mailbox;
  alarm(0);
  os::catch_stop_signals();
  if (is_relay) {
    run_relay(mailbox, static_cast<pid_t>(parse_integer(words.at(2))));
  } else {
    run_host_agent(mailbox, fmt::format("sb-{}-{}", words.at(3), words.at(3 + mailbox.rank())),
                   Seconds(parse_real(words.at(2))));
  }
}

}  // namespace
}  // namespace sb

int main(int count, char** words) {
  try {
    if (count < 3) {
      throw std::runtime_error("it is started by sb, not by hand");
    }
    sb::serve({words + 1, words + count});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sb-agent: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
