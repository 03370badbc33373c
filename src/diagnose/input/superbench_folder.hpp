#pragma once

#include <filesystem>

#include "diagnose/fleet.hpp"

namespace sb {

/// Adds the run in a folder with results-summary.jsonl, and perhaps SuperBench's hostfile and per-node files.
/// Throws InputError.
void read_superbench_run(const std::filesystem::path& folder, Fleet& fleet);

}  // namespace sb
