#pragma once

#include <span>
#include <vector>

#include "core/plan.hpp"

namespace sb {

/// Hosts that work together, by their position in the plan.
using HostGroup = std::vector<int>;
/// Groups that run at the same time; no host is in two.
using Round = std::vector<HostGroup>;

/// The rounds in which `hosts` go through a pattern. Empty if there are too few for it.
/// Topo-aware rounds need the fabric: see fabric.hpp.
std::vector<Round> schedule(const Pattern& pattern, std::span<const int> hosts);

}  // namespace sb
