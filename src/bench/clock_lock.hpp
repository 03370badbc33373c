#pragma once

#include "os/channel.hpp"
#include "os/process.hpp"

namespace sb {

/// Holds the SM clocks of the GPUs that `environment` leaves visible, for as long as it or this process
/// lives.
class ClockLock {
 public:
  /// Throws Unavailable, as it does without root.
  ClockLock(int megahertz, const Variables& environment);

 private:
  ClockLock(int megahertz, const Variables& environment, os::Ends ends);

  os::Process holder_;
  os::Channel channel_;
};

}  // namespace sb
