#pragma once

#include <chrono>

namespace sb {

using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;
using Instant = std::chrono::time_point<Clock, Seconds>;

}  // namespace sb
