#include "probe/nvml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/error.hpp"
#include "probe/shared_library.hpp"

namespace sb::nvml {
namespace {

const SharedLibrary& library() {
  static const SharedLibrary opened("libnvidia-ml.so.1");
  return opened;
}

template <class Getter>
std::string text_of(nvmlDevice_t device, Getter getter) {
  std::array<char, 256> text{};
  return getter(device, text.data(), text.size()) == NVML_SUCCESS ? text.data() : "";
}

}  // namespace

void* symbol(const char* name) {
  static const nvmlReturn_t started = SB_SHARED_FUNCTION(library(), nvmlInit_v2)();
  require(started);
  return library().find(name);
}

std::string describe(nvmlReturn_t status) {
  return SB_SHARED_FUNCTION(library(), nvmlErrorString)(status);
}

void require(nvmlReturn_t status) {
  if (status != NVML_SUCCESS) {
    throw Unavailable("NVIDIA's driver does not answer: " + describe(status));
  }
}

Gpu identify(nvmlDevice_t device) {
  Gpu gpu{.model = text_of(device, SB_NVML(nvmlDeviceGetName)),
          .uuid = text_of(device, SB_NVML(nvmlDeviceGetUUID)),
          .serial = text_of(device, SB_NVML(nvmlDeviceGetSerial)),
          .vbios = text_of(device, SB_NVML(nvmlDeviceGetVbiosVersion))};
  gpu.index = static_cast<int>(read(SB_NVML(nvmlDeviceGetIndex), device).value_or(0));
  if (nvmlPciInfo_t pci{}; SB_NVML(nvmlDeviceGetPciInfo_v3)(device, &pci) == NVML_SUCCESS) {
    gpu.pci_id = fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
  }
  gpu.memory_bytes = static_cast<std::int64_t>(
      read(SB_NVML(nvmlDeviceGetMemoryInfo), device).value_or(nvmlMemory_t{}).total);
  return gpu;
}

nvmlDevice_t device_of(const Gpu& gpu) {
  nvmlDevice_t device = nullptr;
  require(SB_NVML(nvmlDeviceGetHandleByUUID)(gpu.uuid.c_str(), &device));
  return device;
}

std::optional<double> temperature(nvmlDevice_t device) {
  // Its successor is missing from drivers before 565.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return read(SB_NVML(nvmlDeviceGetTemperature), device, NVML_TEMPERATURE_GPU);
#pragma GCC diagnostic pop
}

std::optional<double> field(nvmlDevice_t device, unsigned id, unsigned scope) {
  nvmlFieldValue_t field{.fieldId = id, .scopeId = scope};
  if (SB_NVML(nvmlDeviceGetFieldValues)(device, 1, &field) != NVML_SUCCESS ||
      field.nvmlReturn != NVML_SUCCESS) {
    return std::nullopt;
  }
  switch (field.valueType) {
    case NVML_VALUE_TYPE_DOUBLE:
      return field.value.dVal;
    case NVML_VALUE_TYPE_UNSIGNED_INT:
      return field.value.uiVal;
    default:
      return field.value.ullVal;
  }
}

std::vector<unsigned> compute_processes(nvmlDevice_t device) {
  std::array<nvmlProcessInfo_t, 128> processes{};
  unsigned count = processes.size();
  std::vector<unsigned> ids;
  if (SB_NVML(nvmlDeviceGetComputeRunningProcesses_v3)(device, &count, processes.data()) == NVML_SUCCESS) {
    std::ranges::transform(std::span(processes).first(count), std::back_inserter(ids),
                           &nvmlProcessInfo_t::pid);
  }
  return ids;
}

}  // namespace sb::nvml
