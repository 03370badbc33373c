#pragma once

#include <span>

#include "worker/job.hpp"

namespace sb {

std::span<const Runner> host_runners();
std::span<const Runner> gpu_runners();

}  // namespace sb
