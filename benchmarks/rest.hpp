#pragma once

#include <algorithm>
#include <thread>

#include "worker/context.hpp"

namespace sb {

/// Sleeps without being taken for hung.
inline void rest_until(Context& context, Instant end) {
  while (Clock::now() < end) {
    std::this_thread::sleep_until(std::min<Instant>(end, Clock::now() + Seconds(1)));
    context.progress();
  }
}

}  // namespace sb
