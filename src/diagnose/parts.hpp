#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The one GPU that the tasks behind a metric ran on, as its position in the node's `gpus_used`.
std::optional<int> gpu_used(const FleetNode& node, const Meaning& meaning);

/// The part that a metric is about on this node, as users know it; empty for the node as a whole.
std::string part_text(const FleetNode& node, const Meaning& meaning);

/// The positions of a node's bad metrics, by the part to blame. A GPU at the end of several bad links takes
/// their place.
std::map<std::string, std::vector<std::size_t>> parts_to_blame(const FleetNode& node,
                                                               std::span<const Meaning* const> meanings);

}  // namespace sb
