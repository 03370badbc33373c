#pragma once

#include <span>
#include <string>
#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The part that a metric is about on this node, as users know it; empty for the node as a whole.
std::string part_text(const FleetNode& node, const Meaning& meaning);

/// The part to blame for each of a node's bad metrics. A GPU at the end of several bad links takes their
/// place.
std::vector<std::string> parts_to_blame(const FleetNode& node, std::span<const Meaning* const> meanings);

}  // namespace sb
