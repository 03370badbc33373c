#include "node/supervisor.hpp"
#include "run/cluster.hpp"

namespace sb {
namespace {

class LocalCluster final : public Cluster {
 public:
  void send(const Envelope& envelope) override { supervisor_.handle(envelope.message); }

  std::vector<Envelope> receive(Seconds timeout) override {
    std::vector<Envelope> envelopes;
    for (Message& message : supervisor_.poll(timeout)) {
      envelopes.push_back({0, std::move(message)});
    }
    return envelopes;
  }

 private:
  Supervisor supervisor_;
};

}  // namespace

std::unique_ptr<Cluster> connect_local() {
  return std::make_unique<LocalCluster>();
}

}  // namespace sb
