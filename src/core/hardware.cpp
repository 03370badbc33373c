#include "core/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace sb {

std::string describe(const Gpu& gpu) {
  return fmt::format("GPU {} ({}{})", gpu.index, gpu.pci_id,
                     gpu.serial.empty() ? "" : ", serial " + gpu.serial);
}

std::string describe(const Hardware& hardware) {
  const std::string gpus = hardware.gpus.empty()
                               ? "no GPU"
                               : fmt::format("{} x {}", hardware.gpus.size(), hardware.gpus.front().model);
  return fmt::format("{}, {}, {:.0f} GiB", gpus, counted(hardware.cores, "core"),
                     hardware.memory_bytes / 0x1p30);
}

std::vector<Gpu> select_gpus(const std::vector<Gpu>& gpus, std::string_view visible) {
  std::vector<Gpu> selected;
  for (const std::string& written : split(visible, ',')) {
    const std::string_view item = trim(written);
    const auto found = std::ranges::find_if(gpus, [&](const Gpu& gpu) {
      return item == std::to_string(&gpu - gpus.data()) ||
             (item.starts_with("GPU-") && gpu.uuid.starts_with(item));
    });
    if (found != gpus.end()) {
      selected.push_back(*found);
    } else if (item.starts_with("MIG-")) {
      selected.push_back(
          {.index = static_cast<int>(selected.size()), .model = "MIG instance", .uuid = std::string(item)});
    } else {
      break;
    }
  }
  return selected;
}

}  // namespace sb
