#pragma once

#include <nvml.h>

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/hardware.hpp"

// NVML comes with the driver, so it is opened at run time: a machine without one still runs sb.
namespace sb::nvml {

/// Null if the driver is too old to have it. The first call starts NVML, and throws Unavailable if it cannot.
void* symbol(const char* name);

template <class... Parameters>
struct Function {
  nvmlReturn_t (*pointer)(Parameters...);

  nvmlReturn_t operator()(Parameters... arguments) const {
    return pointer == nullptr ? NVML_ERROR_FUNCTION_NOT_FOUND : pointer(arguments...);
  }
};

template <class... Parameters>
Function<Parameters...> callable(nvmlReturn_t (*pointer)(Parameters...)) {
  return {pointer};
}

/// Calls a getter whose last parameter takes the answer. Unset if the driver gives none.
template <class... Parameters, class... Leading>
auto read(Function<Parameters...> getter, Leading... leading) {
  std::remove_pointer_t<std::tuple_element_t<sizeof...(Leading), std::tuple<Parameters...>>> answer{};
  return getter(leading..., &answer) == NVML_SUCCESS ? std::optional(answer) : std::nullopt;
}

std::string describe(nvmlReturn_t status);
/// Throws Unavailable unless it is a success.
void require(nvmlReturn_t status);

/// What the driver does not tell stays empty.
Gpu identify(nvmlDevice_t device);

/// Throws Unavailable.
nvmlDevice_t device_of(const Gpu& gpu);

/// In degrees Celsius.
std::optional<double> temperature(nvmlDevice_t device);
/// One of the NVML_FI_ values.
std::optional<double> field(nvmlDevice_t device, unsigned id, unsigned scope = 0);
/// The ids of the processes that have a context on the GPU.
std::vector<unsigned> compute_processes(nvmlDevice_t device);

}  // namespace sb::nvml

/// `SB_NVML(nvmlDeviceGetCount_v2)(&count)` calls that function. Name it with its version suffix.
#define SB_NVML(function) \
  sb::nvml::callable(reinterpret_cast<decltype(&(function))>(sb::nvml::symbol(#function)))
