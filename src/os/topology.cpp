#include "os/topology.hpp"

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "os/file_descriptor.hpp"

namespace sb::os {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap empty_bitmap() {
  return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> found;
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;) {
    found.push_back(object);
  }
  return found;
}

const hwloc_obj& node_numbered(hwloc_topology_t topology, int number) {
  const hwloc_obj* node = hwloc_get_numanode_obj_by_os_index(topology, number);
  if (node == nullptr) {
    throw Unavailable(fmt::format("there is no NUMA node {}", number));
  }
  return *node;
}

/// hwloc lends a memory-only node the CPUs near it. A CPU's own node is the one closest to it in the tree,
/// and among equals the first, because Linux numbers the nodes with CPUs first.
int home_node(hwloc_topology_t topology, int cpu) {
  const auto distance = [&](const hwloc_obj* node) {
    return std::tuple(hwloc_bitmap_isset(node->cpuset, cpu) == 0, hwloc_bitmap_weight(node->cpuset),
                      node->os_index);
  };
  return static_cast<int>(std::ranges::min(objects(topology, HWLOC_OBJ_NUMANODE), {}, distance)->os_index);
}

/// The union of the given nodes' CPU sets or node sets.
Bitmap union_of(hwloc_topology_t topology, std::span<const int> nodes, hwloc_bitmap_t hwloc_obj::* member) {
  Bitmap set = empty_bitmap();
  if (nodes.empty()) {
    hwloc_bitmap_copy(set.get(), hwloc_get_root_obj(topology)->*member);
  }
  for (const int number : nodes) {
    hwloc_bitmap_or(set.get(), set.get(), node_numbered(topology, number).*member);
  }
  return set;
}

void require(int result, std::string_view what, std::span<const int> numbers) {
  if (result < 0 && !numbers.empty()) {
    throw Unavailable(
        fmt::format("cannot bind to {} {}: {}", what, fmt::join(numbers, ","), std::strerror(errno)));
  }
}

/// Docker's default filter forbids the calls that place memory.
void require_placement(hwloc_topology_t topology, int result, std::span<const int> nodes) {
  if (result == 0 || errno != EPERM || nodes.empty()) {
    require(result, "the memory of NUMA node", nodes);
  } else if (hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) > 1) {
    throw NoHardware("this container may not choose between NUMA nodes; give it the capability SYS_NICE");
  }
}

}  // namespace

Topology::Topology() : handle_(nullptr, hwloc_topology_destroy) {
  hwloc_topology_t topology = nullptr;
  checked(hwloc_topology_init(&topology), "cannot read the CPU topology");
  handle_.reset(topology);
  checked(hwloc_topology_load(topology), "cannot read the CPU topology");
  const Bitmap allowed = empty_bitmap();
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_PROCESS) == 0) {
    checked(hwloc_topology_restrict(topology, allowed.get(), 0), "cannot read the CPU topology");
  }
}

std::string Topology::cpu_model() const {
  for (hwloc_obj_t package : objects(handle_.get(), HWLOC_OBJ_PACKAGE)) {
    if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) {
      return model;
    }
  }
  return "";
}

std::int64_t Topology::memory_bytes() const {
  return static_cast<std::int64_t>(hwloc_get_root_obj(handle_.get())->total_memory);
}

std::int64_t Topology::memory_bytes(int node) const {
  return static_cast<std::int64_t>(node_numbered(handle_.get(), node).attr->numanode.local_memory);
}

std::int64_t Topology::cache_bytes(std::span<const int> cpus) const {
  std::int64_t bytes = 0;
  for (const auto level : {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}) {
    for (const hwloc_obj* cache : bytes == 0 ? objects(handle_.get(), level) : std::vector<hwloc_obj_t>{}) {
      if (std::ranges::any_of(cpus, [&](int cpu) { return hwloc_bitmap_isset(cache->cpuset, cpu) != 0; })) {
        bytes += static_cast<std::int64_t>(cache->attr->cache.size);
      }
    }
  }
  return bytes;
}

std::vector<int> Topology::numa_nodes() const {
  std::vector<int> numbers;
  for (const hwloc_obj* node : objects(handle_.get(), HWLOC_OBJ_NUMANODE)) {
    numbers.push_back(static_cast<int>(node->os_index));
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<int> Topology::cpu_nodes() const {
  std::set<int> homes;
  for (const int cpu : cores()) {
    homes.insert(home_node(handle_.get(), cpu));
  }
  return {homes.begin(), homes.end()};
}

std::vector<int> Topology::memory_nodes() const {
  std::vector<int> nodes = numa_nodes();
  std::erase_if(nodes, [&](int node) { return memory_bytes(node) == 0; });
  return nodes;
}

int Topology::nearest_cpu_node(int node) const {
  const std::vector<int> homes = cpu_nodes();
  if (std::ranges::binary_search(homes, node)) {
    return node;
  }
  const std::vector<int> near = cores({&node, 1});
  return near.empty() ? homes.front() : home_node(handle_.get(), near.front());
}

std::vector<int> Topology::cores(std::span<const int> nodes) const {
  const Bitmap cpus = union_of(handle_.get(), nodes, &hwloc_obj::cpuset);
  const bool knows_cores = hwloc_get_nbobjs_by_type(handle_.get(), HWLOC_OBJ_CORE) > 0;
  std::vector<int> numbers;
  for (const hwloc_obj* core : objects(handle_.get(), knows_cores ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU)) {
    if (hwloc_bitmap_intersects(core->cpuset, cpus.get()) != 0) {
      numbers.push_back(hwloc_bitmap_first(core->cpuset));
    }
  }
  return numbers;
}

bool Topology::has_cores(int node) const {
  return std::ranges::count(numa_nodes(), node) > 0 && !cores({&node, 1}).empty();
}

bool Topology::has_cpu(int cpu) const {
  return hwloc_get_pu_obj_by_os_index(handle_.get(), cpu) != nullptr;
}

void Topology::bind(const Binding& binding) const {
  const Bitmap cpus = union_of(handle_.get(), binding.cpu_nodes, &hwloc_obj::cpuset);
  require(hwloc_set_cpubind(handle_.get(), cpus.get(), HWLOC_CPUBIND_PROCESS), "the CPUs of NUMA node",
          binding.cpu_nodes);
  const Bitmap memory = union_of(handle_.get(), binding.memory_nodes, &hwloc_obj::nodeset);
  const auto policy = binding.memory_nodes.empty() ? HWLOC_MEMBIND_DEFAULT : HWLOC_MEMBIND_BIND;
  require_placement(
      handle_.get(),
      hwloc_set_membind(handle_.get(), memory.get(), policy, HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT),
      binding.memory_nodes);
}

void Topology::bind_this_thread(int cpu) const {
  const Bitmap only = empty_bitmap();
  hwloc_bitmap_only(only.get(), cpu);
  require(hwloc_set_cpubind(handle_.get(), only.get(), HWLOC_CPUBIND_THREAD), "CPU", {&cpu, 1});
}

void Topology::place_memory(void* address, std::size_t bytes, std::span<const int> nodes) const {
  const Bitmap memory = union_of(handle_.get(), nodes, &hwloc_obj::nodeset);
  const auto policy = nodes.size() == 1 ? HWLOC_MEMBIND_BIND : HWLOC_MEMBIND_INTERLEAVE;
  require_placement(handle_.get(),
                    hwloc_set_area_membind(handle_.get(), address, bytes, memory.get(), policy,
                                           HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT),
                    nodes);
}

}  // namespace sb::os
