#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Makes findings of what the hosts reported: wrong data, crashes, hangs, and all that was not measured.
void add_recorded_problems(const Fleet& fleet, Diagnosis& diagnosis);

}  // namespace sb
