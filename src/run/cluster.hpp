#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/messages.hpp"

namespace sb {

/// The way to the hosts' supervisors. Destroying it ends all that it started.
class Cluster {
 public:
  virtual ~Cluster() = default;
  virtual void send(const Envelope& envelope) = 0;
  /// Waits up to `timeout`. A host that can no longer be heard yields one Lost.
  virtual std::vector<Envelope> receive(Seconds timeout) = 0;
};

/// This machine, supervised from this process.
std::unique_ptr<Cluster> connect_local();

/// One sb-agent on each host, started by mpirun.
std::unique_ptr<Cluster> connect_mpi(std::span<const std::string> hosts);

}  // namespace sb
