#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// A short table of the figures with their units: a line for all the parts that share a figure, and only the
/// ends of a sweep. Empty if there are none.
std::string figures_text(const Fleet& fleet, const Standards& standards);

}  // namespace sb
