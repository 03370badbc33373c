#pragma once

#include <filesystem>
#include <span>

#include "diagnose/fleet.hpp"

// Each adds what the samples show to figures that the fleet already has, and throws InputError.
namespace sb {

/// Also the hosts of groups, and fingerprints that the summary dropped. `nodes` are the positions of the
/// plan's hosts in the fleet.
void read_journal_evidence(const std::filesystem::path& journal, const Plan& plan, std::span<const int> nodes,
                           Fleet& fleet);

/// From the `raw_data` of SuperBench's results.json files below a node's folder.
void read_step_series(const std::filesystem::path& node_folder, int node, Fleet& fleet);

}  // namespace sb
