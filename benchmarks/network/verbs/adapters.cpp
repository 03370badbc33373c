#include "benchmarks/network/verbs/adapters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "benchmarks/network/verbs/port.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::network {
namespace {

bool kernel_has_adapters() {
  std::error_code missing;
  return !std::filesystem::is_empty("/sys/class/infiniband", missing) && !missing;
}

Adapter describe(ibv_device* device) {
  Adapter adapter{.name = device->name};
  const Owned<ibv_context> context = open_device(device);
  for (int port = query_device(context.get()).phys_port_cnt; port >= 1; --port) {
    const ibv_port_attr state = query_port(context.get(), port);
    if (!adapter.active || state.state == IBV_PORT_ACTIVE) {
      adapter.port = port;
      adapter.infiniband = state.link_layer != IBV_LINK_LAYER_ETHERNET;
      adapter.active = state.state == IBV_PORT_ACTIVE;
    }
  }
  const auto node = os::read_attribute(std::filesystem::path(device->ibdev_path) / "device/numa_node");
  if (node && is_index(*node)) {
    adapter.numa_node = parse_integer(*node);
  }
  return adapter;
}

std::vector<Adapter> usable_adapters() {
  const DeviceList devices;
  std::vector<Adapter> adapters;
  for (ibv_device* device : devices.all()) {
    // iWARP and EFA connect in other ways.
    if (device->transport_type != IBV_TRANSPORT_IB) {
      continue;
    }
    try {
      adapters.push_back(describe(device));
    } catch (const std::runtime_error&) {
      // It keeps its index, and whoever opens it learns what is wrong.
      adapters.push_back({.name = device->name, .infiniband = true, .active = true});
    }
  }
  if (devices.all().empty() && kernel_has_adapters()) {
    throw Unavailable(
        "libibverbs sees none of the kernel's RDMA adapters: /dev/infiniband or a provider is missing");
  }
  return adapters;
}

}  // namespace

std::vector<Adapter> find_adapters() {
  std::vector<Adapter> adapters;
  try {
    adapters = usable_adapters();
  } catch (const Unavailable&) {
    if (kernel_has_adapters()) {
      throw;
    }
  }
  std::ranges::sort(adapters, [](const Adapter& left, const Adapter& right) {
    return strverscmp(left.name.c_str(), right.name.c_str()) < 0;
  });
  return adapters;
}

std::vector<Adapter> indexed_adapters(std::span<const Adapter> all) {
  std::vector<Adapter> indexed(all.begin(), all.end());
  if (std::ranges::any_of(all, &Adapter::infiniband)) {
    std::erase_if(indexed, [](const Adapter& adapter) { return !adapter.infiniband; });
  }
  return indexed;
}

Adapter choose_adapter(std::span<const Adapter> all, std::string_view choice) {
  const std::string_view device = trim(choice.substr(0, choice.find(':')));
  const std::vector<Adapter> candidates =
      is_index(device) ? indexed_adapters(all) : std::vector(all.begin(), all.end());
  const std::int64_t index = is_index(device)
                                 ? parse_integer(device)
                                 : std::ranges::find(candidates, device, &Adapter::name) - candidates.begin();
  if (index >= std::ssize(candidates)) {
    std::vector<std::string> names;
    std::ranges::transform(candidates, std::back_inserter(names), &Adapter::name);
    throw Unavailable(fmt::format("there is no RDMA adapter '{}'; this host has {}", printable(device),
                                  names.empty() ? "none" : join(names, ", ")));
  }
  Adapter chosen = candidates[index];
  if (const std::size_t colon = choice.find(':'); colon != std::string_view::npos) {
    chosen.port = static_cast<int>(std::clamp<std::int64_t>(parse_integer(choice.substr(colon + 1)), 0, 256));
  }
  return chosen;
}

bool is_index(std::string_view choice) {
  return !choice.empty() && choice.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace sb::network
