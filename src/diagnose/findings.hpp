#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Puts the deviations into words: one finding for each node, part and cause. Those that follow from a
/// failure already told are left out.
void add_findings(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

/// The finding that one deviation of a metric would make.
Finding finding_of(const Deviation& deviation, const Fleet& fleet, const Standards& standards);

}  // namespace sb
