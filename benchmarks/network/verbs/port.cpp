#include "benchmarks/network/verbs/port.hpp"

#include <fmt/core.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb::network {
namespace {

Owned<ibv_context> open_by_name(const std::string& name) {
  const DeviceList devices;
  for (ibv_device* device : devices.all()) {
    if (name == device->name) {
      return open_device(device);
    }
  }
  throw Fault("has vanished");
}

int existing_port(int number, const ibv_device_attr& limits) {
  if (const int ports = limits.phys_port_cnt; number < 1 || number > ports) {
    throw Unavailable(fmt::format("there is no such port: it has {}", counted(ports, "port")));
  }
  return number;
}

std::optional<ibv_gid_entry> query_gid(const Port& port, int index) {
  ibv_gid_entry entry{};
  const int error =
      SB_VERBS(_ibv_query_gid_ex)(port.context.get(), port.number, index, &entry, 0, sizeof(entry));
  return error == 0 ? std::optional(entry) : std::nullopt;
}

/// RoCE v2 crosses routers and v1 does not; a link-local address does not either.
auto routability(const ibv_gid_entry& entry) {
  const auto address = std::bit_cast<in6_addr>(entry.gid);
  return std::tuple(entry.gid_type == IBV_GID_TYPE_ROCE_V2, IN6_IS_ADDR_V4MAPPED(&address),
                    !IN6_IS_ADDR_LINKLOCAL(&address));
}

ibv_gid_entry best_gid(const Port& port) {
  std::optional<ibv_gid_entry> best;
  for (int index = 0; index < port.state.gid_tbl_len; ++index) {
    if (const auto entry = query_gid(port, index);
        entry && (!best || routability(*entry) > routability(*best))) {
      best = entry;
    }
  }
  if (!best) {
    throw Unavailable(fmt::format("port {} has no GID: its network interface needs an address", port.number));
  }
  return *best;
}

}  // namespace

DeviceList::DeviceList() : list_(SB_VERBS(ibv_get_device_list)(&count_), SB_VERBS(ibv_free_device_list)) {
  count_ = list_ ? count_ : 0;
}

Owned<ibv_context> open_device(ibv_device* device) {
  return own(SB_VERBS(ibv_open_device)(device), SB_VERBS(ibv_close_device), "open the adapter");
}

ibv_device_attr query_device(ibv_context* context) {
  ibv_device_attr limits{};
  require_success(SB_VERBS(ibv_query_device)(context, &limits), "query the adapter");
  return limits;
}

ibv_port_attr query_port(ibv_context* context, int port) {
  ibv_port_attr state{.max_mtu = IBV_MTU_256, .active_mtu = IBV_MTU_256};
  require_success(SB_VERBS(ibv_query_port)(context, port, reinterpret_cast<_compat_ibv_port_attr*>(&state)),
                  "query the port");
  return state;
}

Port::Port(const Adapter& adapter, std::optional<int> wanted_gid)
    : context(open_by_name(adapter.name)),
      domain(
          own(SB_VERBS(ibv_alloc_pd)(context.get()), SB_VERBS(ibv_dealloc_pd), "make a protection domain")),
      number(adapter.port),
      limits(query_device(context.get())),
      state(query_port(context.get(), existing_port(number, limits))) {
  if (state.state != IBV_PORT_ACTIVE) {
    throw Fault(
        fmt::format("has no link: port {} is '{}'", number, SB_VERBS(ibv_port_state_str)(state.state)));
  }
  if (wanted_gid) {
    gid = query_gid(*this, *wanted_gid);
    if (!gid) {
      throw Unavailable(fmt::format("port {} has no GID {}", number, *wanted_gid));
    }
  } else if (state.link_layer == IBV_LINK_LAYER_ETHERNET || (state.flags & IBV_QPF_GRH_REQUIRED) != 0) {
    gid = best_gid(*this);
  }
}

}  // namespace sb::network
