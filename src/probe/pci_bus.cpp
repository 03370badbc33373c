#include "probe/pci_bus.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/text.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

/// A container shows the host's whole bus, but only its own GPUs' device files.
bool is_withheld(const fs::path& root, const std::string& pci_id) {
  const auto information = os::read_attribute(root / "proc/driver/nvidia/gpus" / pci_id / "information");
  for (const std::string& line : split(information.value_or(""), '\n')) {
    if (line.starts_with("Device Minor:")) {
      const fs::path device = root / ("dev/nvidia" + std::string(trim(split(line, ':').back())));
      const os::FileDescriptor file(open(device.c_str(), O_RDONLY | O_CLOEXEC));
      return file.get() < 0 && (errno == ENOENT || errno == EPERM || errno == EACCES);
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> gpus_on_bus(const fs::path& root) {
  std::vector<std::string> pci_ids;
  std::error_code absent;
  for (const fs::path& device : fs::directory_iterator(root / "sys/bus/pci/devices", absent)) {
    const bool is_display = os::read_attribute(device / "class").value_or("").starts_with("0x03");
    if (!is_display || os::read_attribute(device / "vendor") != "0x10de") {
      continue;
    }
    const std::string driver = fs::read_symlink(device / "driver", absent).filename();
    const bool passed_on = driver.find("vfio") != std::string::npos || driver == "pci-stub";
    if (!passed_on && (driver != "nvidia" || !is_withheld(root, device.filename()))) {
      pci_ids.push_back(device.filename());
    }
  }
  std::ranges::sort(pci_ids);
  return pci_ids;
}

}  // namespace sb
