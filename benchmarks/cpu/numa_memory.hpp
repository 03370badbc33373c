#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/sampler.hpp"
#include "os/topology.hpp"

// What the benchmarks of the CPUs' memory have in common.
namespace sb {

/// A sample is long beside the waking of a team of threads.
inline constexpr Sampling memory_sampling{.sample_time = Seconds(0.01), .time_cap = Seconds(0.4)};

/// A working set that the caches of these CPUs cannot serve.
std::int64_t beyond_caches(const os::Topology& topology, std::span<const int> cpus);

/// As Topology::cores, but throws Unavailable if there is none.
std::vector<int> cores_of(const os::Topology& topology, std::span<const int> nodes);

/// Throws Unavailable unless each node can hold its bytes.
void require_room(const os::Topology& topology, const std::map<int, std::int64_t>& bytes_by_node);

}  // namespace sb
