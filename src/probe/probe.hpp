#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/hardware.hpp"
#include "os/topology.hpp"

namespace sb {

/// A fault for each GPU that the bus shows and the driver does not.
std::vector<Problem> missing_gpus(std::span<const std::string> on_bus, std::span<const Gpu> from_driver);

/// Reads this machine's hardware. A driver can hang, so only a worker may call it.
Hardware probe_hardware(const os::Topology& topology);

}  // namespace sb
