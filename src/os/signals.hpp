#pragma once

namespace sb::os {

/// From now on SIGINT, SIGTERM and SIGHUP are only noted, and a closed pipe is an error like any other.
void catch_stop_signals();

/// The signal that asked this process to stop, or 0.
int stop_signal();

}  // namespace sb::os
