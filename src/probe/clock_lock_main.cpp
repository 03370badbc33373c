// sb-clock-lock MHZ
//
// Holds the SM clocks of the visible GPUs at MHZ until its standard input closes or it is told to stop, and
// then lets them go. As a process of its own, it does so even if sb or a worker is killed.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/channel.hpp"
#include "os/signals.hpp"
#include "probe/gpu_driver.hpp"
#include "probe/nvml.hpp"

namespace sb {
namespace {

class ClockLock {
 public:
  ClockLock(const Gpu& gpu, unsigned megahertz) : device_(nvml::device_of(gpu)) {
    if (const nvmlReturn_t status = SB_NVML(nvmlDeviceSetGpuLockedClocks)(device_, megahertz, megahertz);
        status != NVML_SUCCESS) {
      throw Unavailable(describe(gpu) + ": " + nvml::describe(status));
    }
  }
  ClockLock(const ClockLock&) = delete;
  ClockLock& operator=(const ClockLock&) = delete;
  ~ClockLock() { SB_NVML(nvmlDeviceResetGpuLockedClocks)(device_); }

 private:
  nvmlDevice_t device_;
};

void hold(unsigned megahertz) {
  os::catch_stop_signals();
  std::deque<ClockLock> locks;
  for (const Gpu& gpu : visible_gpus(ask_gpu_driver().gpus)) {
    locks.emplace_back(gpu, megahertz);
  }
  os::Channel owner{os::FileDescriptor(STDIN_FILENO)};
  owner.send("locked");
  while (!owner.closed() && os::stop_signal() == 0) {
    os::wait_for(owner, Seconds(0.1));
    owner.receive();
  }
}

}  // namespace
}  // namespace sb

int main(int count, char** words) {
  try {
    sb::hold(sb::parse_integer(count == 2 ? words[1] : ""));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
