#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// The text of a rule file that holds nodes to `baseline`, with each threshold as wide as the fleet's healthy
/// figures scatter and at least `tolerance`. SuperBench reads it too.
std::string learn_rules(const Fleet& fleet, const Baseline& baseline, double tolerance);

}  // namespace sb
