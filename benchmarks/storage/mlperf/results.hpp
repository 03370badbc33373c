#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

// Result trees of MLPerf Storage v1.0, whoever wrote them: a summary.json for each run, up to two folders
// down.
namespace sb::mlperf {

inline constexpr const char* report_file_name = "mlperf_storage_report.json";
inline constexpr std::size_t runs_in_a_report = 5;

struct RunRow {
  /// The run's folder in the tree, such as `run-1` or `run1/c002`.
  std::string name;
  /// Under the benchmark's own names, such as `mlperf-storage/train_au_mean_percentage`.
  /// `mlperf-storage/return_code` is 0 only if the utilisation met its floor.
  std::map<std::string, double> metrics;
};

bool is_result_tree(const std::filesystem::path& path);

// These throw InputError.
/// Sorted by name.
std::vector<RunRow> read_runs(const std::filesystem::path& tree);
/// The text of mlperf_storage_report.json. It needs five runs of one kind that all met their floor.
std::string report_text(const std::filesystem::path& tree);

/// With n in the divisor, as the benchmark has it.
double population_deviation(std::span<const double> values);

}  // namespace sb::mlperf
