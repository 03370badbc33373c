#pragma once

#include <string>

#include "core/plan.hpp"

namespace sb {

/// What `sb run --dry-run` prints.
std::string plan_text(const Plan& plan);

}  // namespace sb
