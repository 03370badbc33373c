#pragma once

#include <span>

#include "os/process.hpp"
#include "run/cluster.hpp"

namespace sb {

/// Starts a relay here, and an agent on each of the `chosen` hosts.
os::Command launch_command(std::span<const Host> hosts, std::span<const int> chosen,
                           const ClusterSettings& settings, Seconds lease);

/// Only asks whether an agent can start on the host.
os::Command probe_command(const Host& host, const ClusterSettings& settings);

}  // namespace sb
