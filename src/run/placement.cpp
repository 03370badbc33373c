#include "run/placement.hpp"

#include <algorithm>

#include "benchmarks/catalogue.hpp"

namespace sb {
namespace {

bool uses_gpu(const Step& step) {
  return step.unavailable.empty() && benchmark_named(step.benchmark).worker == WorkerKind::Gpu;
}

/// The config's own CUDA_VISIBLE_DEVICES narrows the GPUs, unless it differs from rank to rank.
std::vector<Gpu> usable_gpus(const Step& step, const Hardware& hardware) {
  std::vector<Gpu> gpus = hardware.gpus;
  for (const auto& [name, value] : step.env) {
    if (name == "CUDA_VISIBLE_DEVICES" && value.find_first_of("{$") == std::string::npos) {
      gpus = select_gpus(hardware.gpus, value);
    }
  }
  return gpus;
}

bool one_rank_a_gpu(const Step& step) {
  return uses_gpu(step) && !step.ranks_per_host && benchmark_named(step.benchmark).scope != Scope::Node;
}

int gpus_per_rank(const Step& step) {
  const Descriptor& benchmark = benchmark_named(step.benchmark);
  const bool has_several = find_parameter(benchmark, "ngpus") != nullptr;
  return has_several ? static_cast<int>(Arguments(benchmark, step.arguments).integer("ngpus")) : 1;
}

}  // namespace

int rank_count(const Step& step, const Hardware& hardware) {
  if (!one_rank_a_gpu(step)) {
    return step.ranks_per_host.value_or(1);
  }
  return std::max(1, static_cast<int>(usable_gpus(step, hardware).size()) / gpus_per_rank(step));
}

std::optional<Result> refusal(const Step& step, const Hardware& hardware) {
  if (!step.unavailable.empty()) {
    return without_measurement({}, Outcome::NotRun, return_code::not_available,
                               "is not available: " + step.unavailable,
                               "Switch it off, or run your own program through the 'command' benchmark.");
  }
  if (uses_gpu(step) && usable_gpus(step, hardware).empty()) {
    return without_measurement({}, Outcome::NotRun, return_code::no_hardware,
                               "could not run: no GPU was found");
  }
  return std::nullopt;
}

std::vector<std::vector<Task>> place(const Step& step, TaskId id, std::span<const Site> sites,
                                     std::optional<int> pattern_group) {
  const bool together = step.grouping != Grouping::None;
  int group_size = 0;
  for (const Site& site : sites) {
    group_size += rank_count(step, site.hardware);
  }

  std::vector<std::vector<Task>> tasks;
  int group_rank = 0;
  for (const Site& site : sites) {
    const int ranks = rank_count(step, site.hardware);
    // Ranks that work together must see one another's GPUs, and each picks its own.
    const std::vector<Gpu> own_gpus =
        one_rank_a_gpu(step) && !together ? usable_gpus(step, site.hardware) : std::vector<Gpu>{};
    tasks.emplace_back();
    for (int rank = 0; rank < ranks; ++rank, ++group_rank) {
      id.rank = step.first_rank + rank;
      tasks.back().push_back({.id = id,
                              .step = step,
                              .position = {.local_rank = rank,
                                           .local_size = ranks,
                                           .group_rank = together ? group_rank : 0,
                                           .group_size = together ? group_size : 1,
                                           .node_rank = static_cast<int>(tasks.size()) - 1,
                                           .node_count = static_cast<int>(sites.size()),
                                           .host = site.host,
                                           .first_host = sites.front().host,
                                           .pattern_group = pattern_group},
                              .gpu_uuid = own_gpus.empty() ? "" : own_gpus[rank].uuid});
    }
  }
  return tasks;
}

}  // namespace sb
