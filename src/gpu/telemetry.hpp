#pragma once

#include <thread>

#include "gpu/device.hpp"

namespace sb::gpu {

/// Reads a GPU's clock, power, temperature and throttle reasons from another thread while it works.
class Telemetry {
 public:
  explicit Telemetry(const Device& device);

  /// Stops reading. Clock and power are means, the temperature is the highest, and no reason is dropped.
  Conditions finish();

 private:
  void read();

  nvmlDevice_st* device_;
  Conditions sums_;
  int readings_ = 0;
  std::jthread thread_;
};

}  // namespace sb::gpu
