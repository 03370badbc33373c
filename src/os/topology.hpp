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
  /// Throws Unavailable if there is no such node.
  std::int64_t memory_bytes(int node) const;
  /// The last-level caches of the given CPUs together.
  std::int64_t cache_bytes(std::span<const int> cpus) const;
  /// Memory-only nodes too.
  std::vector<int> numa_nodes() const;
  /// Those with CPUs of their own, which HBM and CXL nodes are not.
  std::vector<int> cpu_nodes() const;
  /// Those with memory.
  std::vector<int> memory_nodes() const;
  /// `node` if it has CPUs, else the node of the CPUs nearest to it.
  int nearest_cpu_node(int node) const;
  /// The first CPU of each core on the given nodes, or on all if none is given. A memory-only node stands
  /// for the CPUs near it.
  std::vector<int> cores(std::span<const int> nodes = {}) const;
  /// Whether there is such a node, with cores on it or near it.
  bool has_cores(int node) const;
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
