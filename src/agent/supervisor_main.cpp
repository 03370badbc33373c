// sb-supervisor LEASE_SECONDS, with a listening socket as its descriptor 3.
//
// Holds a host's workers apart from MPI, which ends ranks for faults on other hosts. Work goes on while no
// agent is connected, and what was said in the meantime is replayed to the next one.

#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/codec.hpp"
#include "core/frames.hpp"
#include "core/session.hpp"
#include "core/text.hpp"
#include "node/supervisor.hpp"
#include "os/local_socket.hpp"
#include "os/signals.hpp"

namespace sb {
namespace {

class Service {
 public:
  explicit Service(Seconds lease) : lease_(lease) { fcntl(listener_.get(), F_SETFD, FD_CLOEXEC); }

  void run() {
    while (!dismissed_ && os::stop_signal() == 0 && Clock::now() - last_heard_ < lease_) {
      std::vector<pollfd> interests = {{.fd = listener_.get(), .events = POLLIN}};
      if (agent_) {
        interests.push_back(agent_->interest());
      }
      for (const Message& message : supervisor_->poll(Seconds(0.1), std::move(interests))) {
        send(session_.packet(encode(message)));
      }
      if (auto connection = os::accept_locally(listener_)) {
        agent_.emplace(std::move(*connection));
        greeted_ = false;
      }
      for (const std::string& packet : agent_ ? agent_->receive() : std::vector<std::string>{}) {
        take(packet);
      }
      if (Clock::now() - last_heartbeat_ > heartbeat_interval) {
        last_heartbeat_ = Clock::now();
        send(session_.heartbeat());
      }
    }
    listener_ = {};
    supervisor_.reset();
    if (dismissed_) {
      agent_->send(farewell);
    }
  }

 private:
  void take(const std::string& packet) {
    last_heard_ = Clock::now();
    if (packet == farewell) {
      dismissed_ = true;
      return;
    }
    Session::Arrival arrival = session_.accept(packet);
    if (arrival.stranger) {
      // The run was resumed, and its new front end must find the hardware idle.
      supervisor_.emplace();
      session_ = Session(draw_life());
      arrival = session_.accept(packet);
    }
    if (!std::exchange(greeted_, true)) {
      std::ranges::for_each(session_.replay(), [&](const std::string& earlier) { send(earlier); });
    }
    if (arrival.message) {
      supervisor_->handle(decode<Message>(*arrival.message));
    }
  }

  void send(const std::string& packet) {
    if (greeted_) {
      agent_->send(packet);
    }
  }

  Seconds lease_;
  os::FileDescriptor listener_{supervisor_descriptor};
  std::optional<os::Channel> agent_;
  /// sb speaks first on each connection, so that nothing meant for an earlier front end reaches it.
  bool greeted_ = false;
  bool dismissed_ = false;
  Session session_{draw_life()};
  std::optional<Supervisor> supervisor_{std::in_place};
  Instant last_heard_ = Clock::now();
  Instant last_heartbeat_ = last_heard_;
};

}  // namespace
}  // namespace sb

int main(int count, char** words) {
  try {
    if (count != 2) {
      throw std::runtime_error("it is started by sb, not by hand");
    }
    sb::os::catch_stop_signals();
    sb::Service(sb::Seconds(sb::parse_real(words[1]))).run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sb-supervisor: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
