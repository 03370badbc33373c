#pragma once

#include <filesystem>
#include <vector>

#include "core/records.hpp"

namespace sb {

struct RunRecords {
  RunRecord run;
  std::vector<NodeRecord> nodes;
};

/// Reads run.json and nodes.jsonl. Throws InputError.
RunRecords read_run_records(const std::filesystem::path& folder);

}  // namespace sb
