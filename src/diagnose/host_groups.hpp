#pragma once

#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The nodes that made a group's figure, in the order that its name or its pattern gives them; none if that
/// cannot be told.
std::vector<int> hosts_behind(const Column& column, const Fleet& fleet);

/// Marks the figures of steps across hosts as their groups', where their names do not tell it.
void mark_group_figures(Fleet& fleet);

}  // namespace sb
