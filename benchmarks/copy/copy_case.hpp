#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// What to copy, as plain data. GPUs are numbered as the worker sees them.
namespace sb {

/// Where a buffer lives.
struct Place {
  enum class Kind { Gpu, PinnedHost, PageableHost };

  Kind kind = Kind::Gpu;
  /// A GPU's number, or the NUMA node of host memory; -1 leaves the node to the system.
  int number = 0;

  auto operator<=>(const Place&) const = default;
};

inline Place on_gpu(int gpu) {
  return {Place::Kind::Gpu, gpu};
}
inline Place on_host(int numa_node) {
  return {Place::Kind::PinnedHost, numa_node};
}

enum class CopyMethod { Engine, Kernel };

/// Transfers run at the same time, each on its own stream.
struct Transfer {
  Place from;
  Place to;
  /// The GPU whose copy engine or SMs do it.
  int driver = 0;
  CopyMethod method = CopyMethod::Engine;
  std::size_t bytes = 0;
  /// False for one that is only there to load the link.
  bool timed = true;
  /// For a kernel; 0 leaves the choice to the engine.
  int blocks = 0;
  int threads = 0;

  bool operator==(const Transfer&) const = default;
};

struct CopyCase {
  std::string metric;
  std::vector<Transfer> transfers;
  /// The bytes that count for the figure each time that the transfers are done.
  double counted_bytes = 0;
};

/// What a schedule needs to know of a node.
struct CopyTopology {
  /// The NUMA node nearest to each GPU, or -1.
  std::vector<int> numa_node_of_gpu;
  /// Those that have CPUs.
  std::vector<int> numa_nodes;
  /// `reaches[i][j]`: GPU i can access GPU j's memory.
  std::vector<std::vector<bool>> reaches;

  int gpus() const { return static_cast<int>(numa_node_of_gpu.size()); }
  bool are_peers(int one, int other) const {
    return one != other && reaches[one][other] && reaches[other][one];
  }
};

}  // namespace sb
