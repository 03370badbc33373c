#include "probe/pci_bus.hpp"

#include <fcntl.h>

#include "os/file_descriptor.hpp"
#include "probe/sysfs.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

/// A container shows the host's whole bus, but only its own GPUs' device files.
bool is_withheld(const fs::path& root, const std::string& pci_id) {
  const std::string minor =
      sysfs::fields(root / "proc/driver/nvidia/gpus" / pci_id / "information")["Device Minor"];
  const os::FileDescriptor file(open((root / ("dev/nvidia" + minor)).c_str(), O_RDONLY | O_CLOEXEC));
  return file.get() < 0 && (errno == ENOENT || errno == EPERM || errno == EACCES);
}

}  // namespace

BusView gpus_on_bus(const fs::path& root) {
  BusView view;
  for (const fs::path& device : sysfs::children(root / "sys/bus/pci/devices")) {
    if (sysfs::text(device / "class").starts_with("0x03") && sysfs::text(device / "vendor") == "0x10de") {
      const std::string driver = sysfs::link_name(device / "driver");
      const bool passed_on = driver.find("vfio") != std::string::npos || driver == "pci-stub";
      const bool ours = !passed_on && (driver != "nvidia" || !is_withheld(root, device.filename()));
      view.hidden += !ours && !passed_on ? 1 : 0;
      (ours ? view.ours : view.withheld).push_back(device.filename());
    }
  }
  return view;
}

}  // namespace sb
