#pragma once

#include <optional>
#include <vector>

#include "core/hardware.hpp"

namespace sb {

/// What the readings say is wrong, and which could not be taken. With `earlier` ones, also what has
/// happened since; docs/health.md lists the limits.
std::vector<Problem> judge_health(const Health& now, const std::optional<Health>& earlier = {});

}  // namespace sb
