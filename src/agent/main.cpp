#include <cstdio>
#include <cstdlib>
#include <exception>

#include "agent/roles.hpp"
#include "os/signals.hpp"

int main() {
  try {
    sb::Mailbox mailbox;
    sb::os::catch_stop_signals();
    if (mailbox.rank() == sb::relay_rank) {
      sb::run_relay(mailbox);
    } else {
      sb::run_host_agent(mailbox);
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sb-agent: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
