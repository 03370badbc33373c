#pragma once

#include <filesystem>

#include "core/hardware.hpp"

namespace sb {

/// Adds the ports of InfiniBand and RoCE adapters, and their firmware, from sysfs below `root`.
void read_infiniband(const std::filesystem::path& root, Hardware& hardware);

}  // namespace sb
