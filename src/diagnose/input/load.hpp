#pragma once

#include <span>
#include <string>

#include "diagnose/fleet.hpp"

namespace sb {

/// Reads run folders and result files, sb's or SuperBench's, as one fleet. Throws InputError.
Fleet load_fleet(std::span<const std::string> paths);

}  // namespace sb
