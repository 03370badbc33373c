#pragma once

#include <optional>
#include <span>

#include "benchmarks/network/verbs/adapters.hpp"
#include "benchmarks/network/verbs/api.hpp"

namespace sb::network {

class DeviceList {
 public:
  /// Throws Unavailable without libibverbs. A kernel without RDMA gives an empty list.
  DeviceList();
  std::span<ibv_device*> all() const { return {list_.get(), static_cast<std::size_t>(count_)}; }

 private:
  int count_ = 0;
  std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list_;
};

Owned<ibv_context> open_device(ibv_device* device);
ibv_device_attr query_device(ibv_context* context);
ibv_port_attr query_port(ibv_context* context, int port);

/// An open port that is ready for traffic.
struct Port {
  /// Throws Fault if its link is not up. Without a `wanted_gid`, RoCE takes the most routable one.
  Port(const Adapter& adapter, std::optional<int> wanted_gid);

  Owned<ibv_context> context;
  Owned<ibv_pd> domain;
  int number;
  ibv_device_attr limits;
  ibv_port_attr state;
  /// Unset where the LID alone addresses the port.
  std::optional<ibv_gid_entry> gid;
};

}  // namespace sb::network
