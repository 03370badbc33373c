#pragma once

#include <filesystem>

#include "diagnose/fleet.hpp"

namespace sb {

/// Adds the run in a folder with run.json. Throws InputError.
void read_own_run(const std::filesystem::path& folder, Fleet& fleet);

}  // namespace sb
