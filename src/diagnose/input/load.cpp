#include "diagnose/input/load.hpp"

#include <algorithm>

#include "benchmarks/storage/mlperf/results.hpp"
#include "core/error.hpp"
#include "diagnose/input/bench_file.hpp"
#include "diagnose/input/results_file.hpp"
#include "diagnose/input/run_folder.hpp"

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
      read_results_file(path, fleet);
    }
  } else if (fs::exists(path / "run.json")) {
    read_own_run(path, fleet);
  } else if (fs::exists(path / "results-summary.jsonl")) {
    read_superbench_run(path, fleet);
  } else if (fs::exists(path / "results-summary.json")) {
    read_results_file(path / "results-summary.json", fleet);
  } else if (mlperf::is_result_tree(path)) {
    add_mlperf_runs(path, fleet);
  } else {
    throw InputError({path.string()}, "is no run folder: it has neither run.json nor results-summary.jsonl");
  }
}

/// A figure that was measured again goes with its later samples.
void put_in_order(std::vector<Steadiness>& evidence) {
  std::map<int, Steadiness> latest;
  for (Steadiness& one : evidence) {
    const int node = one.node;
    latest[node] = std::move(one);
  }
  evidence.clear();
  for (auto& [node, one] : latest) {
    evidence.push_back(std::move(one));
  }
}

}  // namespace

Fleet load_fleet(std::span<const std::string> paths) {
  Fleet fleet;
  for (const std::string& path : paths) {
    add_input(path, fleet);
  }
  for (Column& column : fleet.columns) {
    put_in_order(column.evidence);
    if (column.meaning.of_group) {
      continue;
    }
    const auto tasks = fleet.nodes[column.first_node].tasks_of(column.meaning);
    const bool is_across_hosts = std::ranges::any_of(
        tasks, [](const TaskRecord* task) { return task->step->grouping == Grouping::AcrossHosts; });
    if (is_across_hosts && fleet.nodes[column.first_node].plan->hosts.size() > 1) {
      column.meaning.of_group = true;
    }
  }
  return fleet;
}

}  // namespace sb
