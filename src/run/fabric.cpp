#include "run/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

constexpr std::size_t size_limit = 256 << 20;
constexpr std::size_t guid_digits = 16;
constexpr int unreached = -1;

std::string as_guid(std::string_view digits) {
  return lower_case(fmt::format("{:0>16}", digits));
}

struct Endpoint {
  int host = 0;
  std::vector<int> adapters;
};

/// The hosts that the fabric has, in the order of the dump.
std::vector<Endpoint> find_endpoints(const Fabric& fabric, const GuidOwners& owners,
                                     std::span<const std::string> hosts) {
  std::map<std::string_view, int> position_of;
  for (int host = 0; host < std::ssize(hosts); ++host) {
    position_of.emplace(hosts[host], host);
  }
  std::vector<Endpoint> endpoints;
  std::map<int, std::size_t> endpoint_of;
  for (int device = 0; device < std::ssize(fabric.devices); ++device) {
    for (const std::string& guid : fabric.devices[device].guids) {
      const auto owner = owners.find(guid);
      if (!fabric.devices[device].is_switch && owner != owners.end() && position_of.contains(owner->second)) {
        const auto [found, is_new] = endpoint_of.emplace(position_of[owner->second], endpoints.size());
        (is_new ? endpoints.emplace_back(Endpoint{found->first}) : endpoints[found->second])
            .adapters.push_back(device);
        break;
      }
    }
  }
  return endpoints;
}

/// The hops from a host to each device. Only switches pass traffic on.
std::vector<int> hops_from(const Fabric& fabric, const Endpoint& start) {
  std::vector<int> hops(fabric.devices.size(), unreached);
  std::vector<int> queue = start.adapters;
  for (const int adapter : queue) {
    hops[adapter] = 0;
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const int next : fabric.devices[queue[i]].neighbours) {
      if (hops[next] == unreached) {
        hops[next] = hops[queue[i]] + 1;
        if (fabric.devices[next].is_switch) {
          queue.push_back(next);
        }
      }
    }
  }
  return hops;
}

int distance_to(const Endpoint& end, std::span<const int> hops) {
  int least = unreached;
  for (const int adapter : end.adapters) {
    if (hops[adapter] != unreached && (least == unreached || hops[adapter] < least)) {
      least = hops[adapter];
    }
  }
  return least;
}

}  // namespace

Fabric read_ibnetdiscover(const std::filesystem::path& path) {
  const Regex image_line(R"(^\s*sysimgguid=0x([0-9a-fA-F]{1,16}))");
  const Regex device_line(R"re(^\s*(\w+)\s+\d+\s+"(\w+-([0-9a-fA-F]{1,16}))")re");
  const Regex port_line(R"re(^\s*\[\d+\][^"]*"([^"]+)"\[\d+\])re");
  Fabric fabric;
  std::map<std::string, int, std::less<>> position_of;
  std::vector<std::pair<int, std::string>> cables;
  std::vector<std::string> guids;
  Location location{path.string()};
  for (const std::string& line : os::read_lines(path, size_limit)) {
    ++location.line;
    if (const auto image = image_line.search(line)) {
      guids = {as_guid(image->at(1))};
    } else if (const auto device = device_line.search(line)) {
      position_of.emplace(device->at(2), fabric.devices.size());
      guids.insert(guids.begin(), as_guid(device->at(3)));
      fabric.devices.push_back({.is_switch = device->at(1) == "Switch", .guids = std::exchange(guids, {})});
    } else if (const auto port = port_line.search(line)) {
      if (fabric.devices.empty()) {
        throw InputError(location, "a port comes before any Switch or Ca line");
      }
      cables.emplace_back(fabric.devices.size() - 1, port->at(1));
    }
  }
  if (fabric.devices.empty()) {
    throw InputError({path.string()}, "has no Switch or Ca line; expected the output of ibnetdiscover");
  }
  for (const auto& [device, far_end] : cables) {
    if (const auto found = position_of.find(far_end); found != position_of.end()) {
      fabric.devices[device].neighbours.push_back(found->second);
      fabric.devices[found->second].neighbours.push_back(device);
    }
  }
  return fabric;
}

GuidOwners read_ibstat(const std::filesystem::path& path) {
  const Regex host_line(R"(^\s*VM_hostname\s+(\S+))");
  const Regex guid_line(R"(^\s*(?:0x)?(?!0{16})([0-9a-fA-F]{16})$)");
  GuidOwners owners;
  std::string host;
  Location location{path.string()};
  for (const std::string& line : os::read_lines(path, size_limit)) {
    ++location.line;
    if (const auto name = host_line.search(line)) {
      host = name->at(1);
    } else if (const auto guid = guid_line.search(line)) {
      if (host.empty()) {
        throw InputError(location, "a GUID comes before any 'VM_hostname NAME' line");
      }
      owners[as_guid(guid->at(1))] = host;
    }
  }
  if (owners.empty()) {
    throw InputError({path.string()}, "has no 'VM_hostname NAME' line followed by GUIDs of 16 hex digits");
  }
  return owners;
}

std::vector<std::string> adapter_guids(const std::filesystem::path& folder) {
  std::vector<std::string> guids;
  std::error_code no_adapters;
  for (const std::filesystem::path& adapter : std::filesystem::directory_iterator(folder, no_adapters)) {
    std::string guid = os::read_attribute(adapter / "sys_image_guid").value_or("");
    std::erase(guid, ':');
    if (guid.size() == guid_digits && guid.find_first_not_of('0') != std::string::npos) {
      guids.push_back(std::move(guid));
    }
  }
  return guids;
}

std::vector<Round> topo_aware(const Fabric& fabric, const GuidOwners& owners,
                              std::span<const std::string> hosts, int min_distance, int max_distance) {
  const std::vector<Endpoint> endpoints = find_endpoints(fabric, owners, hosts);
  struct Pairing {
    Round pairs;
    std::vector<bool> taken;
  };
  std::map<int, Pairing> by_distance;
  for (std::size_t first = 0; first < endpoints.size(); ++first) {
    const std::vector<int> hops = hops_from(fabric, endpoints[first]);
    for (std::size_t second = first + 1; second < endpoints.size(); ++second) {
      const int distance = distance_to(endpoints[second], hops);
      if (distance < std::max(min_distance, 1) || distance > max_distance) {
        continue;
      }
      auto& [pairs, taken] = by_distance[distance];
      taken.resize(endpoints.size());
      if (!taken[first] && !taken[second]) {
        taken[first] = taken[second] = true;
        pairs.push_back({endpoints[first].host, endpoints[second].host});
      }
    }
  }
  std::vector<Round> rounds;
  rounds.reserve(by_distance.size());
  for (auto& [distance, pairing] : by_distance) {
    rounds.push_back(std::move(pairing.pairs));
  }
  return rounds;
}

}  // namespace sb
