#pragma once

#include <nvml.h>

#include <string>

#include "core/hardware.hpp"

// NVML comes with the driver, so it is opened at run time: a machine without one still runs sb.
namespace sb::nvml {

/// Null if the driver is too old to have it. The first call starts NVML, and throws Unavailable if it cannot.
void* symbol(const char* name);

template <class... Parameters>
auto callable(nvmlReturn_t (*function)(Parameters...)) {
  return [function](Parameters... arguments) {
    return function == nullptr ? NVML_ERROR_FUNCTION_NOT_FOUND : function(arguments...);
  };
}

std::string describe(nvmlReturn_t status);
/// Throws Unavailable unless it is a success.
void require(nvmlReturn_t status);

/// What the driver does not tell stays empty.
Gpu identify(nvmlDevice_t device);

}  // namespace sb::nvml

/// `SB_NVML(nvmlDeviceGetCount_v2)(&count)` calls that function. Name it with its version suffix.
#define SB_NVML(function) \
  sb::nvml::callable(reinterpret_cast<decltype(&(function))>(sb::nvml::symbol(#function)))
