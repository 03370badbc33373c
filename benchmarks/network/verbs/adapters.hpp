#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sb::network {

/// The port of an RDMA adapter that is tested: its first active one, or else its first.
struct Adapter {
  std::string name;
  int port = 1;
  bool infiniband = false;
  bool active = false;
  std::optional<int> numa_node;
};

/// In natural order, so that mlx5_2 is before mlx5_10. Empty on a host without one. Throws Unavailable if the
/// kernel has adapters that this process cannot use.
std::vector<Adapter> find_adapters();

/// Those that an index counts: the InfiniBand ones, or all on a host that has only RoCE.
std::vector<Adapter> indexed_adapters(std::span<const Adapter> all);

/// `choice` is an index or a name, with an optional port: 2, mlx5_2, mlx5_2:1. Throws Unavailable.
Adapter choose_adapter(std::span<const Adapter> all, std::string_view choice);

bool is_index(std::string_view choice);

}  // namespace sb::network
