#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/plan.hpp"

namespace sb {

std::vector<std::string> names_of(const Plan& plan, std::span<const int> hosts);

}  // namespace sb
