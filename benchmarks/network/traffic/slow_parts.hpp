#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace sb::network {

/// What two ranks moved.
struct Speed {
  int server = 0;
  int client = 0;
  double bytes_per_second = 0;
};

struct SlowPart {
  /// The rank that is slow with most of its partners; unset where only one link is slow.
  std::optional<int> rank;
  /// The best that was measured again.
  Speed proof;
  double usual_bytes_per_second = 0;
};

/// Finds what stays below `share` of the usual speed. A suspect is measured twice more with nothing else
/// running, so congestion and chance blame nobody. `measure_alone` gives nothing for a transfer that fails.
std::vector<SlowPart> find_slow_parts(
    std::span<const Speed> speeds, double share,
    const std::function<std::optional<double>(const Speed&)>& measure_alone);

}  // namespace sb::network
