#include "os/signals.hpp"

#include <csignal>

namespace sb::os {
namespace {

volatile std::sig_atomic_t received = 0;

void note(int signal) {
  received = signal;
}

}  // namespace

void catch_stop_signals() {
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  // nohup asks for hang-ups to be ignored.
  if (std::signal(SIGHUP, note) == SIG_IGN) {
    std::signal(SIGHUP, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

int stop_signal() {
  return received;
}

}  // namespace sb::os
