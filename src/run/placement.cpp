#include "run/placement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "core/error.hpp"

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

Fabrics prepare_patterns(const Plan& plan) {
  constexpr std::size_t most_hosts_in_every_pair = 1024;
  Fabrics fabrics;
  for (const Step& step : plan.steps) {
    const Pattern pattern = step.pattern.value_or(Pattern{});
    if (pattern.type == PatternType::PairWise && plan.hosts.size() > most_hosts_in_every_pair) {
      throw InputError(fmt::format("{}: pair-wise takes at most {} hosts; use topo-aware or k-batch",
                                   step.name, most_hosts_in_every_pair));
    }
    if (!pattern.ibnetdiscover.empty()) {
      fabrics.dumps[pattern.ibnetdiscover] = read_ibnetdiscover(pattern.ibnetdiscover);
    }
    if (!pattern.ibstat.empty()) {
      fabrics.owners[pattern.ibstat] = read_ibstat(pattern.ibstat);
    }
  }
  return fabrics;
}

std::vector<Round> planned_rounds(const Step& step, std::span<const Site> sites, const Fabrics& fabrics) {
  std::map<std::string, int> by_name;
  GuidOwners reported;
  for (const Site& site : sites) {
    by_name[site.host] = site.number;
    for (const std::string& guid : site.hello.adapter_guids) {
      reported[guid] = site.host;
    }
  }
  std::vector<std::string> names;
  std::vector<int> numbers;
  for (const auto& [name, number] : by_name) {
    names.push_back(name);
    numbers.push_back(number);
  }
  const Pattern pattern = step.pattern.value_or(Pattern{});
  if (pattern.type != PatternType::TopoAware) {
    return schedule(pattern, numbers);
  }
  std::vector<Round> rounds =
      topo_aware(fabrics.dumps.at(pattern.ibnetdiscover),
                 pattern.ibstat.empty() ? reported : fabrics.owners.at(pattern.ibstat), names,
                 pattern.min_distance, pattern.max_distance);
  for (Round& round : rounds) {
    for (HostGroup& pair : round) {
      pair = {numbers[pair[0]], numbers[pair[1]]};
    }
  }
  return rounds;
}

std::string engine_of(const Step& step) {
  return step.unavailable.empty() ? benchmark_named(step.benchmark).engine : "";
}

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
                                     std::optional<int> pattern_group, bool is_remnant) {
  const bool together = step.grouping != Grouping::None;
  int group_size = 0;
  for (const Site& site : sites) {
    group_size += rank_count(step, site.hello.hardware);
  }

  std::vector<std::vector<Task>> tasks;
  int group_rank = 0;
  for (const Site& site : sites) {
    const int ranks = rank_count(step, site.hello.hardware);
    // Ranks that work together must see one another's GPUs, and each picks its own.
    const std::vector<Gpu> own_gpus =
        one_rank_a_gpu(step) && !together ? usable_gpus(step, site.hello.hardware) : std::vector<Gpu>{};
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
                                           .first_host = sites.front().address,
                                           .pattern_group = pattern_group,
                                           .is_remnant = is_remnant},
                              .gpu_uuid = own_gpus.empty() ? "" : own_gpus[rank].uuid});
    }
  }
  return tasks;
}

}  // namespace sb
