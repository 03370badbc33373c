#include "diagnose/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace sb {
namespace {

using Kind = Part::Kind;

/// Metrics number GPUs as the run saw them, which CUDA_VISIBLE_DEVICES may have reordered.
std::string gpu_text(const FleetNode& node, int position) {
  const bool is_known = node.hardware && position < std::ssize(node.hardware->gpus);
  return is_known ? describe(node.hardware->gpus[position]) : fmt::format("GPU {}", position);
}

/// From one GPU to another.
using Link = std::pair<int, int>;

/// For each bad link that has a GPU with several at one end.
std::map<Link, int> gpus_to_blame(std::span<const Meaning* const> meanings) {
  std::map<int, std::set<int>> bad_peers;
  for (const Meaning* meaning : meanings) {
    if (const Part& part = meaning->part; part.kind == Kind::GpuLink) {
      bad_peers[part.index].insert(part.peer);
      bad_peers[part.peer].insert(part.index);
    }
  }
  const auto count_of = [](const auto& item) { return item.second.size(); };
  // Where every link among some GPUs is bad, none of them stands out.
  const bool all_alike = bad_peers.size() > 2 && std::ranges::count(bad_peers, bad_peers.size() - 1,
                                                                    count_of) == std::ssize(bad_peers);
  std::map<Link, int> blamed;
  while (!bad_peers.empty()) {
    const auto [gpu, peers] = *std::ranges::max_element(bad_peers, {}, count_of);
    if (peers.size() < 2 && !all_alike) {
      break;
    }
    for (const int peer : peers) {
      blamed[{gpu, peer}] = gpu;
      blamed[{peer, gpu}] = all_alike ? peer : gpu;
      bad_peers[peer].erase(gpu);
    }
    bad_peers.erase(gpu);
  }
  return blamed;
}

}  // namespace

std::optional<int> gpu_used(const FleetNode& node, const Meaning& meaning) {
  std::set<std::optional<int>> used;
  for (const TaskRecord* task : node.tasks_of(meaning)) {
    used.insert(task->gpu);
  }
  return used.size() == 1 ? *used.begin() : std::nullopt;
}

std::string part_text(const FleetNode& node, const Meaning& meaning) {
  const Part& part = meaning.part;
  const bool may_be_gpu = part.kind == Kind::Node || part.kind == Kind::Rank || part.kind == Kind::Gpu;
  const bool is_gpu_by_name = part.kind == Kind::Gpu && !meaning.rank;
  const bool has_choice = node.hardware && node.hardware->gpus.size() > 1;
  if (const auto used = gpu_used(node, meaning); used && may_be_gpu && !(is_gpu_by_name && has_choice)) {
    return describe(node.gpus_used[*used]);
  }
  switch (part.kind) {
    case Kind::Rank:
      return fmt::format("rank {}", part.index);
    case Kind::Gpu:
      return gpu_text(node, part.index);
    case Kind::GpuLink:
      return fmt::format("link between {} and {}", gpu_text(node, std::min(part.index, part.peer)),
                         gpu_text(node, std::max(part.index, part.peer)));
    case Kind::Nic:
      return fmt::format("NIC {}", part.index);
    case Kind::Disk:
      return "disk " + part.name;
    case Kind::Numa:
      return fmt::format("memory of NUMA node {}", part.peer);
    default:
      return "";
  }
}

std::map<std::string, std::vector<std::size_t>> parts_to_blame(const FleetNode& node,
                                                               std::span<const Meaning* const> meanings) {
  const std::map<Link, int> blamed = gpus_to_blame(meanings);
  std::map<std::string, std::vector<std::size_t>> by_part;
  for (std::size_t at = 0; at < meanings.size(); ++at) {
    const Part& part = meanings[at]->part;
    const auto gpu = part.kind == Kind::GpuLink ? blamed.find({part.index, part.peer}) : blamed.end();
    by_part[gpu != blamed.end() ? gpu_text(node, gpu->second) : part_text(node, *meanings[at])].push_back(at);
  }
  return by_part;
}

}  // namespace sb
