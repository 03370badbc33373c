#pragma once

#include <filesystem>

#include "diagnose/fleet.hpp"

// Each adds a run to the fleet, and throws InputError.
namespace sb {

/// A folder with run.json.
void read_own_run(const std::filesystem::path& folder, Fleet& fleet);

/// A folder with results-summary.jsonl, and perhaps SuperBench's hostfile and per-node files.
void read_superbench_run(const std::filesystem::path& folder, Fleet& fleet);

}  // namespace sb
