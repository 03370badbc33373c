#include "agent/roles.hpp"
#include "core/codec.hpp"
#include "core/frames.hpp"
#include "node/supervisor.hpp"
#include "os/signals.hpp"

namespace sb {

void run_host_agent(Mailbox& mailbox) {
  Supervisor supervisor;
  Instant last_heard = Clock::now();
  Instant last_heartbeat = last_heard;
  while (os::stop_signal() == 0 && Clock::now() - last_heard < silence_limit) {
    while (const auto letter = mailbox.receive()) {
      last_heard = Clock::now();
      const auto message = decode<Message>(letter->text);
      if (std::holds_alternative<Shutdown>(message)) {
        return;
      }
      supervisor.handle(message);
    }
    for (const Message& message : supervisor.poll(mailbox.pause())) {
      mailbox.send(relay_rank, encode(message));
    }
    if (Clock::now() - last_heartbeat > heartbeat_interval) {
      last_heartbeat = Clock::now();
      mailbox.send(relay_rank, encode<Message>(Heartbeat{}));
    }
  }
}

}  // namespace sb
