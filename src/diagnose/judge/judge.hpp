#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Judges figures without rules, in the worse direction only: against like nodes, the baseline, the GPU
/// model's reference figures, and sibling parts.
void judge(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

}  // namespace sb
