#pragma once

#include <filesystem>
#include <optional>

#include "core/hardware.hpp"
#include "os/topology.hpp"

namespace sb {

/// Reads this machine's hardware and health, and judges them. With `earlier` readings, it also judges what
/// has happened since. A driver can hang, so only a worker may call it. `root` holds sys/, proc/ and dev/.
Hardware probe_hardware(const os::Topology& topology, const std::optional<Health>& earlier = {},
                        const std::filesystem::path& root = "/");

}  // namespace sb
