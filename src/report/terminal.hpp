#pragma once

#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// The findings, then the verdict.
std::string terminal_text(const Diagnosis& diagnosis);

}  // namespace sb
