#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Runs the rules in order. One that cannot fire, wholly or in part, leaves a remark and spoils no other.
void apply_rules(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis);

}  // namespace sb
