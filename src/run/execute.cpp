#include "run/execute.hpp"

#include "os/signals.hpp"
#include "run/progress.hpp"

namespace sb {

void execute(const Plan& plan, Cluster& cluster, const Coordinator::Sink& record, Guidance guidance) {
  Progress progress(plan);
  Coordinator coordinator(
      plan, [&](const Envelope& envelope) { cluster.send(envelope); },
      [&](const Envelope& envelope) {
        record(envelope);
        progress.note(envelope);
      },
      std::move(guidance));
  coordinator.start();
  while (!coordinator.finished()) {
    for (const Envelope& envelope : cluster.receive(Seconds(0.05))) {
      coordinator.receive(envelope, Clock::now());
    }
    if (os::stop_signal() != 0) {
      coordinator.interrupt(Clock::now());
    }
    coordinator.tick(Clock::now());
    progress.refresh();
  }
}

}  // namespace sb
