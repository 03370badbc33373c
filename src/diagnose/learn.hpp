#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// The typical figures of the largest cohort, without the nodes that `diagnosis` calls faulty; if those are
/// all, without their faulty figures. Ranks share one figure unless the fleet shows that they differ.
Baseline learn_baseline(const Fleet& fleet, const Diagnosis& diagnosis);

/// A flat JSON object is taken as it is; from a run or a file of nodes, one is learned. Throws InputError.
Baseline load_baseline(const std::string& path);

}  // namespace sb
