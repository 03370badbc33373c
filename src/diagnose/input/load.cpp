#include "diagnose/input/load.hpp"

#include "benchmarks/storage/mlperf/results.hpp"
#include "core/error.hpp"
#include "diagnose/host_groups.hpp"
#include "diagnose/input/bench_file.hpp"
#include "diagnose/input/results_file.hpp"
#include "diagnose/input/run_folder.hpp"
#include "diagnose/input/shifted_ranks.hpp"
#include "diagnose/input/superbench_folder.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

/// Each run stands as a node.
void add_mlperf_runs(const fs::path& tree, Fleet& fleet) {
  for (const mlperf::RunRow& run : mlperf::read_runs(tree)) {
    const int node = fleet.add_node(run.name, tree);
    for (const auto& [name, value] : run.metrics) {
      fleet.set(node, fleet.column_named(name), value);
    }
  }
}

/// Each kind of input is told by a file that it holds.
void add_input(const fs::path& path, Fleet& fleet) {
  if (is_bench_file(path)) {
    read_bench_file(path, fleet);
  } else if (!fs::is_directory(path)) {
    // The summary alone does not say whether its run finished, nor why a benchmark gave no figures.
    if (path.filename() == "results-summary.jsonl" && fs::exists(path) &&
        fs::exists(path.parent_path() / "run.json") && fs::exists(path.parent_path() / "nodes.jsonl")) {
      read_own_run(path.has_parent_path() ? path.parent_path() : ".", fleet);
    } else {
      restore_shifted_ranks(read_results_file(path, fleet), fleet);
    }
  } else if (fs::exists(path / "run.json")) {
    read_own_run(path, fleet);
  } else if (fs::exists(path / "results-summary.jsonl")) {
    read_superbench_run(path, fleet);
  } else if (fs::exists(path / "results-summary.json")) {
    restore_shifted_ranks(read_results_file(path / "results-summary.json", fleet), fleet);
  } else if (mlperf::is_result_tree(path)) {
    add_mlperf_runs(path, fleet);
  } else {
    throw InputError({path.string()}, "is no run folder: it has neither run.json nor results-summary.jsonl");
  }
}

}  // namespace

Fleet load_fleet(std::span<const std::string> paths) {
  Fleet fleet;
  for (const std::string& path : paths) {
    add_input(path, fleet);
  }
  mark_group_figures(fleet);
  return fleet;
}

}  // namespace sb
