#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Rules alone make a node faulty, but one on which a benchmark failed is not healthy for want of a rule.
/// In its own runs sb has recorded the failure.
void add_unruled_failures(const Fleet& fleet, Diagnosis& diagnosis);

}  // namespace sb
