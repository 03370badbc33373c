#pragma once

#include <optional>
#include <string_view>

#include "core/hardware.hpp"

// The names in PartHealth::readings. Counters run from when the driver was loaded.
namespace sb::reading {

inline constexpr const char* corrected_ecc = "corrected_ecc";
inline constexpr const char* uncorrected_ecc = "uncorrected_ecc";
inline constexpr const char* sram_threshold_exceeded = "sram_threshold_exceeded";
inline constexpr const char* remapped_correctable = "remapped_correctable";
inline constexpr const char* remap_pending = "remap_pending";
inline constexpr const char* remap_failed = "remap_failed";
inline constexpr const char* pcie_width = "pcie_width";
/// The least of what the GPU and its slot can do.
inline constexpr const char* pcie_possible_width = "pcie_possible_width";
inline constexpr const char* pcie_device_width = "pcie_device_width";
inline constexpr const char* pcie_generation = "pcie_generation";
inline constexpr const char* pcie_possible_generation = "pcie_possible_generation";
inline constexpr const char* pcie_replays = "pcie_replays";
inline constexpr const char* nvlinks = "nvlinks";
inline constexpr const char* nvlinks_up = "nvlinks_up";
inline constexpr const char* nvlink_recoveries = "nvlink_recoveries";
inline constexpr const char* nvlink_crc_errors = "nvlink_crc_errors";
/// NVML's mask.
inline constexpr const char* throttle_reasons = "throttle_reasons";
inline constexpr const char* utilization = "utilization";
inline constexpr const char* temperature = "temperature";
inline constexpr const char* power_limit = "power_limit";
inline constexpr const char* default_power_limit = "default_power_limit";

/// 1 down, 2 initialising, 3 armed, 4 active.
inline constexpr const char* port_state = "state";
inline constexpr const char* port_rate = "rate";
inline constexpr const char* link_downed = "link_downed";
inline constexpr const char* symbol_errors = "symbol_error";
inline constexpr const char* receive_errors = "port_rcv_errors";

inline std::optional<double> of(const PartHealth& part, std::string_view name) {
  const auto found = part.readings.find(name);
  return found == part.readings.end() ? std::nullopt : std::optional(found->second);
}

inline void set(PartHealth& part, const char* name, std::optional<double> value) {
  if (value) {
    part.readings[name] = *value;
  }
}

}  // namespace sb::reading
