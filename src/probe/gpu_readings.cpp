#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "core/text.hpp"
#include "probe/gpu_driver.hpp"
#include "probe/nvml.hpp"
#include "probe/readings.hpp"

namespace sb {
namespace {

struct RemappedRows {
  unsigned correctable = 0;
  unsigned uncorrectable = 0;
  unsigned pending = 0;
  unsigned failed = 0;
};

std::optional<RemappedRows> remapped_rows(nvmlDevice_t device) {
  RemappedRows rows;
  const nvmlReturn_t status = SB_NVML(nvmlDeviceGetRemappedRows)(
      device, &rows.correctable, &rows.uncorrectable, &rows.pending, &rows.failed);
  return status == NVML_SUCCESS ? std::optional(rows) : std::nullopt;
}

std::optional<double> ecc_errors(nvmlDevice_t device, nvmlMemoryErrorType_t type) {
  return nvml::read(SB_NVML(nvmlDeviceGetTotalEccErrors), device, type, NVML_VOLATILE_ECC);
}

std::optional<double> watts(std::optional<unsigned> milliwatts) {
  return milliwatts ? std::optional<double>(*milliwatts / 1000U) : std::nullopt;
}

std::optional<double> utilization(nvmlDevice_t device) {
  const auto rates = nvml::read(SB_NVML(nvmlDeviceGetUtilizationRates), device);
  return rates ? std::optional<double>(rates->gpu) : std::nullopt;
}

void read_memory(nvmlDevice_t device, PartHealth& health) {
  reading::set(health, reading::corrected_ecc, ecc_errors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED));
  reading::set(health, reading::uncorrected_ecc, ecc_errors(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED));
  if (nvmlEccSramErrorStatus_t sram{.version = nvmlEccSramErrorStatus_v1};
      SB_NVML(nvmlDeviceGetSramEccErrorStatus)(device, &sram) == NVML_SUCCESS) {
    reading::set(health, reading::sram_threshold_exceeded, sram.bThresholdExceeded);
  }
  if (const auto rows = remapped_rows(device)) {
    reading::set(health, reading::remapped_correctable, rows->correctable);
    reading::set(health, reading::remap_pending, rows->pending);
    reading::set(health, reading::remap_failed, rows->failed);
  }
}

void read_nvlinks(nvmlDevice_t device, PartHealth& health) {
  for (unsigned link = 0; link < NVML_NVLINK_MAX_LINKS; ++link) {
    const auto state = nvml::read(SB_NVML(nvmlDeviceGetNvLinkState), device, link);
    if (!state) {
      continue;
    }
    health.readings[reading::nvlinks] += 1;
    health.readings[reading::nvlinks_up] += *state == NVML_FEATURE_ENABLED ? 1 : 0;
    for (const auto& [name, counter] : {std::pair{reading::nvlink_recoveries, NVML_NVLINK_ERROR_DL_RECOVERY},
                                        {reading::nvlink_crc_errors, NVML_NVLINK_ERROR_DL_CRC_FLIT}}) {
      if (const auto count = nvml::read(SB_NVML(nvmlDeviceGetNvLinkErrorCounter), device, link, counter)) {
        health.readings[name] += static_cast<double>(*count);
      }
    }
  }
}

}  // namespace

PartHealth read_gpu_health(const Gpu& gpu) {
  nvmlDevice_t device = nvml::device_of(gpu);
  PartHealth health{.part = describe(gpu), .kind = gpu.model};
  const auto set = [&](const char* name, auto getter) {
    reading::set(health, name, nvml::read(getter, device));
  };
  set(reading::pcie_width, SB_NVML(nvmlDeviceGetCurrPcieLinkWidth));
  set(reading::pcie_possible_width, SB_NVML(nvmlDeviceGetMaxPcieLinkWidth));
  set(reading::pcie_generation, SB_NVML(nvmlDeviceGetCurrPcieLinkGeneration));
  set(reading::pcie_possible_generation, SB_NVML(nvmlDeviceGetMaxPcieLinkGeneration));
  set(reading::pcie_replays, SB_NVML(nvmlDeviceGetPcieReplayCounter));
  set(reading::throttle_reasons, SB_NVML(nvmlDeviceGetCurrentClocksEventReasons));
  reading::set(health, reading::utilization, utilization(device));
  reading::set(health, reading::temperature, nvml::temperature(device));
  reading::set(health, reading::power_limit,
               watts(nvml::read(SB_NVML(nvmlDeviceGetEnforcedPowerLimit), device)));
  reading::set(health, reading::default_power_limit,
               watts(nvml::read(SB_NVML(nvmlDeviceGetPowerManagementDefaultLimit), device)));
  read_memory(device, health);
  read_nvlinks(device, health);
  return health;
}

std::vector<Problem> other_processes(const Gpu& gpu) {
  std::vector<Problem> problems;
  for (const unsigned process : nvml::compute_processes(nvml::device_of(gpu))) {
    std::array<char, 256> path{};
    SB_NVML(nvmlSystemGetProcessName)(process, path.data(), path.size());
    // Only the program's own name: what follows it may hold a secret.
    const std::string program = std::filesystem::path(split(path.data(), ' ').front()).filename();
    problems.push_back(
        {Severity::Note,
         fmt::format("another process is using it ({}pid {}), the likely cause of any slow figure",
                     program.empty() ? "" : program + ", ", process),
         "Test again without it.", describe(gpu)});
  }
  return problems;
}

std::map<std::string, double> read_gpu_monitor() {
  std::map<std::string, double> sample;
  for (unsigned index = 0; index < nvml::read(SB_NVML(nvmlDeviceGetCount_v2)).value_or(0); ++index) {
    const auto handle = nvml::read(SB_NVML(nvmlDeviceGetHandleByIndex_v2), index);
    if (!handle) {
      continue;
    }
    nvmlDevice_t device = *handle;
    const auto set = [&](const char* key, std::optional<double> value) {
      if (value) {
        sample[fmt::format("gpu_{}:{}", key, index)] = *value;
      }
    };
    set("usage", utilization(device));
    set("temperature", nvml::temperature(device));
    set("power", watts(nvml::read(SB_NVML(nvmlDeviceGetPowerUsage), device)));
    set("power_limit", watts(nvml::read(SB_NVML(nvmlDeviceGetEnforcedPowerLimit), device)));
    set("corrected_ecc", ecc_errors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED));
    set("uncorrected_ecc", ecc_errors(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED));
    if (const auto memory = nvml::read(SB_NVML(nvmlDeviceGetMemoryInfo), device)) {
      set("mem_used", memory->used);
      set("mem_total", memory->total);
    }
    if (const auto rows = remapped_rows(device)) {
      set("remap_correctable_error", rows->correctable);
      set("remap_uncorrectable_error", rows->uncorrectable);
    }
    if (const auto banks = nvml::read(SB_NVML(nvmlDeviceGetRowRemapperHistogram), device)) {
      for (const auto& [key, count] : {std::pair{"remap_max", banks->max},
                                       {"remap_high", banks->high},
                                       {"remap_partial", banks->partial},
                                       {"remap_low", banks->low},
                                       {"remap_none", banks->none}}) {
        set(key, count);
      }
    }
  }
  return sample;
}

}  // namespace sb
