#pragma once

#include <filesystem>

#include "diagnose/fleet.hpp"

namespace sb {

/// Adds the hosts of each group in a run folder's mpi_pattern.txt, if it has one. Throws InputError.
void read_pattern_groups(const std::filesystem::path& folder, Fleet& fleet);

}  // namespace sb
