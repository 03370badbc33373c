#include "gpu/telemetry.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "probe/nvml.hpp"
#include "probe/sleep.hpp"
#include "probe/throttle.hpp"

namespace sb::gpu {

Telemetry::Telemetry(const Device& device)
    : device_(device.nvml()), thread_([this](const std::stop_token& stop) {
        while (sleep_unless_stopped(stop, Seconds(0.04))) {
          read();
        }
      }) {}

void Telemetry::read() {
  ++readings_;
  sums_.sm_clock_mhz += nvml::read(SB_NVML(nvmlDeviceGetClockInfo), device_, NVML_CLOCK_SM).value_or(0);
  sums_.power_watts += nvml::field(device_, NVML_FI_DEV_POWER_INSTANT).value_or(0) / 1e3;
  sums_.temperature_celsius = std::max(sums_.temperature_celsius, nvml::temperature(device_).value_or(0));
  for (const std::string& reason :
       throttle_reasons(nvml::read(SB_NVML(nvmlDeviceGetCurrentClocksEventReasons), device_).value_or(0))) {
    if (!contains(sums_.throttle_reasons, reason)) {
      sums_.throttle_reasons.push_back(reason);
    }
  }
}

Conditions Telemetry::finish() {
  thread_.request_stop();
  thread_.join();
  if (readings_ == 0) {
    read();
  }
  Conditions conditions = sums_;
  conditions.sm_clock_mhz /= readings_;
  conditions.power_watts /= readings_;
  return conditions;
}

}  // namespace sb::gpu
