#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/launch.hpp"

struct hwloc_topology;

namespace sb::os {

/// CPUs and NUMA nodes, by their system numbers, as far as this process may use them.
/// HWLOC_SYNTHETIC describes another machine, for tests of placement.
class Topology {
 public:
  Topology();

  std::string cpu_model() const;
  std::int64_t memory_bytes() const;
  /// All last-level caches together.
  std::int64_t cache_bytes() const;
  /// Memory-only nodes too.
  std::vector<int> numa_nodes() const;
  /// The first CPU of each core on the given nodes, or on all if none is given.
  std::vector<int> cores(std::span<const int> nodes = {}) const;
  bool has_cpu(int cpu) const;

  // These throw Unavailable.
  /// Binds every thread's CPUs and this thread's new memory. An empty binding undoes earlier ones.
  void bind(const Binding& binding) const;
  void bind_this_thread(int cpu) const;
  /// Over several nodes, pages are interleaved.
  void place_memory(void* address, std::size_t bytes, std::span<const int> nodes) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> handle_;
};

}  // namespace sb::os
