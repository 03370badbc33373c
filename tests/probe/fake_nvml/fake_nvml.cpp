// Stands in for libnvidia-ml.so.1. FAKE_NVML holds its state as words: `gpus=8` (the default), and
// `name:gpu=value` for a reading of one GPU. Changes of clocks are appended to the file FAKE_NVML_LOG.
// With FAKE_NVML_FILE, the state is read from that file at each call, so a test can change it in mid-run.

#include <nvml.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

namespace {

unsigned index_of(nvmlDevice_t device) {
  return reinterpret_cast<std::uintptr_t>(device) - 1;
}

long long setting(const std::string& name, long long fallback) {
  std::stringstream state;
  if (const char* file = std::getenv("FAKE_NVML_FILE")) {
    state << std::ifstream(file).rdbuf();
  } else if (const char* words = std::getenv("FAKE_NVML")) {
    state << words;
  }
  for (std::string word; state >> word;) {
    if (word.starts_with(name + '=')) {
      return std::stoll(word.substr(name.size() + 1));
    }
  }
  return fallback;
}

long long setting(nvmlDevice_t device, const std::string& name, long long fallback = 0) {
  return setting(name + ':' + std::to_string(index_of(device)), setting(name, fallback));
}

/// A value of -1 makes the reading unsupported.
template <class Value>
nvmlReturn_t give(Value* answer, nvmlDevice_t device, const std::string& name, long long fallback = 0) {
  const long long value = setting(device, name, fallback);
  *answer = static_cast<Value>(value);
  return value < 0 ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

nvmlReturn_t give_text(char* answer, unsigned size, const std::string& text) {
  std::snprintf(answer, size, "%s", text.c_str());
  return NVML_SUCCESS;
}

nvmlReturn_t log_change(nvmlDevice_t device, const std::string& change) {
  if (setting(device, "no_permission") != 0) {
    return NVML_ERROR_NO_PERMISSION;
  }
  std::ofstream(std::getenv("FAKE_NVML_LOG"), std::ios::app) << index_of(device) << ' ' << change << '\n';
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

nvmlReturn_t nvmlInit_v2() {
  sleep(setting("hang", 0));
  return setting("no_driver", 0) != 0 ? NVML_ERROR_DRIVER_NOT_LOADED : NVML_SUCCESS;
}
const char* nvmlErrorString(nvmlReturn_t status) {
  return status == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "refused";
}
nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned size) {
  return give_text(version, size, std::to_string(setting("driver", 580)));
}
nvmlReturn_t nvmlSystemGetProcessName(unsigned /*pid*/, char* name, unsigned size) {
  return give_text(name, size, "/usr/bin/python3 --token hunter2");
}
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  *count = setting("gpus", 8);
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(std::uintptr_t{index} + 1);
  return setting(*device, "lost") != 0 ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  return nvmlDeviceGetHandleByIndex_v2(std::stoi(uuid + std::strlen("GPU-")), device);
}
nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  return give(index, device, "index", index_of(device));
}
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t /*device*/, char* name, unsigned size) {
  return give_text(name, size, "Fake GPU");
}
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned size) {
  return give_text(uuid, size, "GPU-" + std::to_string(index_of(device)));
}
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char* serial, unsigned size) {
  return give_text(serial, size, std::to_string(1000 + index_of(device)));
}
nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t device, char* version, unsigned size) {
  return give_text(version, size, std::to_string(setting(device, "vbios", 96)));
}
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  return give(&pci->bus, device, "bus", 0x10 + index_of(device));
}
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  return give(&memory->total, device, "memory", 80LL << 30);
}
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return give(width, device, "width", 16);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return give(width, device, "slot_width", 16);
}
nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return give(generation, device, "generation", 5);
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return give(generation, device, "slot_generation", 5);
}
nvmlReturn_t nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned* count) {
  return give(count, device, "replays");
}
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* mask) {
  return give(mask, device, "throttle", 1);
}
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates) {
  return give(&rates->gpu, device, "utilization");
}
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t /*sensor*/,
                                      unsigned* degrees) {
  return give(degrees, device, "temperature", 40);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  return give(milliwatts, device, "power", 123'456);
}
nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return give(milliwatts, device, "power_limit", 700'000);
}
nvmlReturn_t nvmlDeviceGetPowerManagementDefaultLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return give(milliwatts, device, "default_limit", 700'000);
}
nvmlReturn_t nvmlDeviceGetSramEccErrorStatus(nvmlDevice_t device, nvmlEccSramErrorStatus_t* status) {
  return give(&status->bThresholdExceeded, device, "sram");
}
nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t /*counter*/, unsigned long long* count) {
  return give(count, device, type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? "corrected" : "uncorrected");
}
nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* correctable, unsigned* uncorrectable,
                                       unsigned* pending, unsigned* failed) {
  give(correctable, device, "remapped");
  give(uncorrectable, device, "remapped_uncorrectable");
  give(failed, device, "remap_failed");
  return give(pending, device, "remap_pending");
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* state) {
  const long long up = setting(device, "nvlinks_up", 18);
  *state = std::cmp_less(link, up) ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
  return up < 0 ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNvLinkErrorCounter(nvmlDevice_t device, unsigned /*link*/,
                                             nvmlNvLinkErrorCounter_t counter, unsigned long long* count) {
  return give(count, device, counter == NVML_NVLINK_ERROR_DL_RECOVERY ? "recoveries" : "crc");
}
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  give(&processes->pid, device, "process");
  *count = processes->pid > 0 ? 1 : 0;
  return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t device, unsigned /*lowest*/, unsigned highest) {
  return log_change(device, "locked at " + std::to_string(highest));
}
nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t device) {
  return log_change(device, "reset");
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
