#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "run/schedule.hpp"

// The InfiniBand fabric, and the topo-aware pattern on it. The readers throw InputError.
namespace sb {

/// Host names by the GUIDs of their adapters, as 16 lower-case hex digits.
using GuidOwners = std::map<std::string, std::string>;

struct Fabric {
  struct Device {
    bool is_switch = false;
    /// Its own and its system image's.
    std::vector<std::string> guids;
    /// Positions in `devices`.
    std::vector<int> neighbours;
  };

  /// In the order of the dump.
  std::vector<Device> devices;
};

/// Reads what `ibnetdiscover` prints.
Fabric read_ibnetdiscover(const std::filesystem::path& path);

/// Reads `VM_hostname NAME` lines, each followed by that host's GUIDs.
GuidOwners read_ibstat(const std::filesystem::path& path);

/// This machine's adapters.
std::vector<std::string> adapter_guids(const std::filesystem::path& folder = "/sys/class/infiniband");

/// A round for each number of hops that some pair is apart, in which each host is paired with the first free
/// one at that distance. The pairs hold positions in `hosts`. Hosts that the fabric lacks are in none.
std::vector<Round> topo_aware(const Fabric& fabric, const GuidOwners& owners,
                              std::span<const std::string> hosts, int min_distance, int max_distance);

}  // namespace sb
