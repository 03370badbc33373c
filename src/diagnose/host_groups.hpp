#pragma once

#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The nodes that made a group's figure, in the order that its name or its pattern gives them; none if that
/// cannot be told.
std::vector<int> hosts_behind(const Column& column, const Fleet& fleet);

}  // namespace sb
