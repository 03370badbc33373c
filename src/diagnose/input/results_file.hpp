#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "diagnose/fleet.hpp"

namespace sb {

/// The positions in a fleet of the nodes that one input gave, by host.
using NodesByHost = std::map<std::string, int>;

/// Adds the nodes of a results-summary.jsonl or .json. Throws InputError.
NodesByHost read_results_file(const std::filesystem::path& path, Fleet& fleet);

/// The position of a host of the input `folder`, which is added if it gave no results.
int node_of(const std::string& host, NodesByHost& nodes, const std::filesystem::path& folder, Fleet& fleet);

}  // namespace sb
