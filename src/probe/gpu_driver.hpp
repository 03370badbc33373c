#pragma once

#include <string>
#include <vector>

#include "core/hardware.hpp"

namespace sb {

struct DriverView {
  std::string version;
  std::vector<Gpu> gpus;
  /// GPUs that the driver counts and cannot reach.
  std::vector<Problem> problems;
};

/// Asks NVIDIA's driver, without making a CUDA context. Throws Unavailable if it cannot be asked.
DriverView ask_gpu_driver();

}  // namespace sb
