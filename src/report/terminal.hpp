#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// The findings by cause, then notes, then the verdict and what it rests on.
std::string verdict_text(const Fleet& fleet, const Diagnosis& diagnosis);

/// "16 nodes: 2 faulty, 14 passed".
std::string tally_text(const Fleet& fleet, const Diagnosis& diagnosis);

}  // namespace sb
