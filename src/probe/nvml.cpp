#include "probe/nvml.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "core/error.hpp"

namespace sb::nvml {
namespace {

void* library() {
  static void* const handle = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (handle == nullptr) {
    throw Unavailable("NVIDIA's driver is not installed (libnvidia-ml.so.1 is missing)");
  }
  return handle;
}

template <class Getter>
std::string text_of(nvmlDevice_t device, Getter getter) {
  std::array<char, 256> text{};
  return getter(device, text.data(), text.size()) == NVML_SUCCESS ? text.data() : "";
}

}  // namespace

void* symbol(const char* name) {
  static const nvmlReturn_t started =
      reinterpret_cast<decltype(&nvmlInit_v2)>(dlsym(library(), "nvmlInit_v2"))();
  require(started);
  return dlsym(library(), name);
}

std::string describe(nvmlReturn_t status) {
  return reinterpret_cast<decltype(&nvmlErrorString)>(dlsym(library(), "nvmlErrorString"))(status);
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
  if (unsigned index = 0; SB_NVML(nvmlDeviceGetIndex)(device, &index) == NVML_SUCCESS) {
    gpu.index = static_cast<int>(index);
  }
  if (nvmlPciInfo_t pci{}; SB_NVML(nvmlDeviceGetPciInfo_v3)(device, &pci) == NVML_SUCCESS) {
    gpu.pci_id = fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
  }
  if (nvmlMemory_t memory{}; SB_NVML(nvmlDeviceGetMemoryInfo)(device, &memory) == NVML_SUCCESS) {
    gpu.memory_bytes = static_cast<std::int64_t>(memory.total);
  }
  return gpu;
}

}  // namespace sb::nvml
