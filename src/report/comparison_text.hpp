#pragma once

#include <string>

#include "diagnose/compare.hpp"

namespace sb {

std::string comparison_text(const Comparison& comparison);

}  // namespace sb
