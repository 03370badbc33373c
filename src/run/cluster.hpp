#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/hosts.hpp"
#include "core/messages.hpp"
#include "run/container.hpp"

namespace sb {

/// The way to the hosts' supervisors. Destroying it ends all that it started.
class Cluster {
 public:
  virtual ~Cluster() = default;
  virtual void send(const Envelope& envelope) = 0;
  /// Waits up to `timeout`. A host that can no longer be reached yields one Lost.
  virtual std::vector<Envelope> receive(Seconds timeout) = 0;
};

struct ClusterSettings {
  /// How long a host gets to answer a fresh connection.
  Seconds host_timeout{20};
  /// Where `sb deploy` puts the tree on a host; a relative path starts at the home folder there.
  std::string install_dir = ".sb";
  /// An interface or a subnet for sb's own traffic; empty leaves the choice to Open MPI.
  std::string control_network;
  /// The same for each front end of a run, so that a resumed run finds the supervisors left behind.
  std::string run_name;
  std::optional<Container> container;
};

/// False for this machine alone, outside a container.
inline bool needs_mpi(std::span<const Host> hosts, const ClusterSettings& settings) {
  return hosts.size() > 1 || hosts.front().connection != Connection::Local || settings.container;
}

/// This machine, supervised from this process.
std::unique_ptr<Cluster> connect_local();

/// One sb-agent on each host, started by mpirun, and started again for as long as the host answers.
std::unique_ptr<Cluster> connect_mpi(std::vector<Host> hosts, ClusterSettings settings);

}  // namespace sb
