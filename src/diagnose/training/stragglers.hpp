#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// A group trains at its slowest rank's pace, and its first rank reports that. This moves the blame for each
/// slow pace to the GPUs whose own work accounts for it, or else to the links.
void find_stragglers(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

}  // namespace sb
