#pragma once

#include <filesystem>

#include "benchmarks/storage/mlperf/run_record.hpp"

namespace sb::mlperf {

/// Writes the run in MLPerf Storage's layout to the next free run-N in `tree`, which it gives, and beside it
/// a description of the hosts and of the storage under `data_folder`.
std::filesystem::path write_run(const std::filesystem::path& tree, const RunRecord& run,
                                const std::filesystem::path& data_folder);

}  // namespace sb::mlperf
