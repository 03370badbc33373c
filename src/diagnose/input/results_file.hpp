#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "diagnose/fleet.hpp"

namespace sb {

/// The positions in a fleet of the nodes that one input gave, by host.
using NodesByHost = std::map<std::string, int>;

struct ResultsFile {
  NodesByHost nodes;
  /// It is a lone object without a `node` key: one node's results-summary.json, or a baseline.
  bool is_unnamed = false;
};

/// Adds the nodes of a results-summary.jsonl or .json. Throws InputError.
ResultsFile read_results_file(const std::filesystem::path& path, Fleet& fleet);

}  // namespace sb
