#include "benchmarks/cpu/numa_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "os/mapped_memory.hpp"

namespace sb {

std::int64_t beyond_caches(const os::Topology& topology, std::span<const int> cpus) {
  return std::max<std::int64_t>(4 * topology.cache_bytes(cpus), 256 << 20);
}

std::vector<int> cores_of(const os::Topology& topology, std::span<const int> nodes) {
  std::vector<int> cores = topology.cores(nodes);
  if (cores.empty()) {
    throw Unavailable(fmt::format("no CPU of NUMA node {} is given to this run", fmt::join(nodes, ",")));
  }
  return cores;
}

void require_room(const os::Topology& topology, const std::map<int, std::int64_t>& bytes_by_node) {
  std::int64_t total = 0;
  for (const auto& [node, bytes] : bytes_by_node) {
    if (bytes > topology.memory_bytes(node)) {
      throw Unavailable(fmt::format("it needs {:.1f} GiB on NUMA node {}, which has {:.1f} GiB",
                                    bytes / 0x1p30, node, topology.memory_bytes(node) / 0x1p30));
    }
    total += bytes;
  }
  os::require_free_memory(total);
}

}  // namespace sb
