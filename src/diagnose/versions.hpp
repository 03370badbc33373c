#pragma once

#include "diagnose/diagnosis.hpp"

namespace sb {

/// Notes each node whose GPU driver, VBIOS or adapter firmware is not that of most nodes like it.
void add_odd_versions(const Fleet& fleet, Diagnosis& diagnosis);

}  // namespace sb
