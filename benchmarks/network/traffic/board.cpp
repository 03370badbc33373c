#include "benchmarks/network/traffic/board.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/json.hpp"

namespace sb::network {

Notices swap_notices(Context& context, const Notices& own) {
  Notices all;
  for (const auto& [rank, payload] : context.gather(own.empty() ? "" : dump(Json(own)))) {
    all.merge(Json::parse(payload).get<Notices>());
  }
  return all;
}

std::string to_notice(const Estimate& estimate) {
  const Quality& quality = estimate.quality;
  return fmt::format("{:.7} {} {} {:.7} {:.3} {:.3} {:.3} {}", estimate.per_iteration.count(),
                     quality.samples, quality.iterations, quality.seconds, quality.spread, quality.error,
                     quality.stall_share, static_cast<int>(quality.stop));
}

Estimate estimate_from(const std::string& notice) {
  double seconds = 0;
  int stop = 0;
  Quality quality;
  std::istringstream(notice) >> seconds >> quality.samples >> quality.iterations >> quality.seconds >>
      quality.spread >> quality.error >> quality.stall_share >> stop;
  quality.stop = static_cast<StopReason>(stop);
  return {.per_iteration = Seconds(seconds), .quality = quality};
}

}  // namespace sb::network
