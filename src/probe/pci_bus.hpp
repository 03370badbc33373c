#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sb {

/// The PCI ids of NVIDIA GPUs that this process ought to be able to use. Those passed to a virtual machine
/// or withheld by a container are left out. `root` holds sys/, proc/ and dev/.
std::vector<std::string> gpus_on_bus(const std::filesystem::path& root);

}  // namespace sb
