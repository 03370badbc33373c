#include "probe/infiniband.hpp"

#include <fmt/core.h>

#include "probe/readings.hpp"
#include "probe/sysfs.hpp"

namespace sb {

void read_infiniband(const std::filesystem::path& root, Hardware& hardware) {
  for (const auto& adapter : sysfs::children(root / "sys/class/infiniband")) {
    const std::string model = sysfs::text(adapter / "board_id");
    if (const std::string firmware = sysfs::text(adapter / "fw_ver"); !model.empty() && !firmware.empty()) {
      std::string& known = hardware.firmware[model];
      if (known.find(firmware) == std::string::npos) {
        known += (known.empty() ? "" : " and ") + firmware;
      }
    }
    for (const auto& folder : sysfs::children(adapter / "ports")) {
      PartHealth port{
          .part = fmt::format("NIC {} port {}", adapter.filename().string(), folder.filename().string()),
          .kind = fmt::format("{} {}", model, sysfs::text(folder / "link_layer"))};
      for (const char* name : {reading::port_state, reading::port_rate}) {
        reading::set(port, name, sysfs::number(folder / name));
      }
      for (const char* name : {reading::link_downed, reading::symbol_errors, reading::receive_errors}) {
        reading::set(port, name, sysfs::number(folder / "counters" / name));
      }
      if (reading::of(port, reading::port_state)) {
        hardware.health.ports.push_back(std::move(port));
      } else {
        hardware.problems.push_back(
            {Severity::Unverified, "its state cannot be read", "Check its driver.", port.part});
      }
    }
  }
}

}  // namespace sb
