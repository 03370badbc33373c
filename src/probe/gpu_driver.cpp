#include "probe/gpu_driver.hpp"

#include <fmt/core.h>

#include <array>

#include "probe/nvml.hpp"

namespace sb {

DriverView ask_gpu_driver() {
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> version{};
  nvml::require(SB_NVML(nvmlSystemGetDriverVersion)(version.data(), version.size()));
  unsigned count = 0;
  nvml::require(SB_NVML(nvmlDeviceGetCount_v2)(&count));

  DriverView view{.version = version.data()};
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t device = nullptr;
    const nvmlReturn_t status = SB_NVML(nvmlDeviceGetHandleByIndex_v2)(index, &device);
    if (status == NVML_SUCCESS) {
      view.gpus.push_back(nvml::identify(device));
    } else if (status != NVML_ERROR_NO_PERMISSION) {
      view.problems.push_back({Severity::Fault, "the driver cannot reach it: " + nvml::describe(status),
                               "Reboot the node; if the GPU stays away, have it replaced.",
                               fmt::format("GPU {}", index)});
    }
  }
  return view;
}

}  // namespace sb
