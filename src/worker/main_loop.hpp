#pragma once

#include <span>

#include "worker/job.hpp"

namespace sb {

using HardwareProbe = Hello (*)(const Probe& request, const os::Topology& topology);

/// A worker's `main`: serves jobs, and probes if it has a `probe`, until the supervisor goes away.
int serve(std::span<const Runner> runners, HardwareProbe probe = nullptr);

}  // namespace sb
