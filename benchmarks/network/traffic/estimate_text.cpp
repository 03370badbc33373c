#include "benchmarks/network/traffic/estimate_text.hpp"

#include <fmt/core.h>

#include <sstream>

namespace sb::network {

std::string to_text(const Estimate& estimate) {
  const Quality& quality = estimate.quality;
  return fmt::format("{:.7} {} {} {:.7} {:.3} {:.3} {:.3} {}", estimate.per_iteration.count(),
                     quality.samples, quality.iterations, quality.seconds, quality.spread, quality.error,
                     quality.stall_share, static_cast<int>(quality.stop));
}

Estimate estimate_from(const std::string& text) {
  double seconds = 0;
  int stop = 0;
  Quality quality;
  std::istringstream(text) >> seconds >> quality.samples >> quality.iterations >> quality.seconds >>
      quality.spread >> quality.error >> quality.stall_share >> stop;
  quality.stop = static_cast<StopReason>(stop);
  return {.per_iteration = Seconds(seconds), .quality = quality};
}

}  // namespace sb::network
