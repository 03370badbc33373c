#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/hardware.hpp"

// NVIDIA's driver reports errors to the kernel log, each with a number: its Xid.
namespace sb {

struct Xid {
  int code = 0;
  /// Without the function: 0000:3b:00.
  std::string pci_id;
  double uptime = 0;
};

/// Reads /dev/kmsg, or a file in its format. Unset if it cannot be read, as it often cannot without root.
std::optional<std::vector<Xid>> read_xids(const std::filesystem::path& kernel_log);

/// Those after `since`, by class. `gpus` are this run's; an Xid of one in `others` is not its concern.
std::vector<Problem> judge_xids(std::span<const Xid> xids, double since, std::span<const Gpu> gpus,
                                std::span<const Gpu> others);

}  // namespace sb
