#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/time.hpp"

namespace sb::gpcnet {

/// Times from 10 ns to two minutes, in buckets 0.5% wide. Ranks pool theirs by adding the counts.
struct Histogram {
  static constexpr double shortest = 1e-8;
  static constexpr double log_width = 0.005;

  std::vector<std::int64_t> counts = std::vector<std::int64_t>(4650);

  void add(Seconds time) {
    const double bucket = std::log(std::max(time.count() / shortest, 1.0)) / log_width;
    ++counts[std::min(static_cast<std::size_t>(bucket), counts.size() - 1)];
  }

  /// The time that this share of them does not exceed.
  Seconds percentile(double share) const {
    const double wanted = share * std::reduce(counts.begin(), counts.end());
    std::size_t bucket = 0;
    for (std::int64_t seen = counts[0]; seen < wanted;) {
      seen += counts[++bucket];
    }
    return Seconds(shortest * std::exp((bucket + 0.5) * log_width));
  }
};

}  // namespace sb::gpcnet
