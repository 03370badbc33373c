#pragma once

#include <span>

#include "diagnose/fleet.hpp"

namespace sb {

/// Whether a node of this cohort that lacks the metric is at fault for it: most of them have it, and it is
/// not the figure of a group, which one host reports for all.
bool is_expected_of(const Column& column, std::span<const int> cohort);

}  // namespace sb
