#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sb {

/// The PCI ids of NVIDIA GPUs.
struct BusView {
  /// Those that this process ought to be able to use.
  std::vector<std::string> ours;
  /// Passed to a virtual machine, or kept from this container.
  std::vector<std::string> withheld;
  /// How many of those NVIDIA's driver runs here, for others.
  std::size_t hidden = 0;
};

/// `root` holds sys/, proc/ and dev/.
BusView gpus_on_bus(const std::filesystem::path& root);

}  // namespace sb
