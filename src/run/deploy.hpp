#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/cluster.hpp"

namespace sb {

/// Copies this tree to the hosts, many at once, and checks that it runs there. A host's earlier copy is
/// replaced only by a whole one. Gives what went wrong on each host, or nothing.
std::vector<std::optional<std::string>> deploy(std::span<const Host> hosts, const ClusterSettings& settings);

}  // namespace sb
