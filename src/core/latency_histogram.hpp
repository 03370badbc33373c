#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace sb {

/// Counts nanoseconds in buckets that are at most 0.4% wide.
class LatencyHistogram {
 public:
  void add(std::uint64_t nanoseconds) {
    const int dropped_bits = std::max(0, 63 - std::countl_zero(nanoseconds) - kept_bits);
    ++counts_[(dropped_bits << kept_bits) + (nanoseconds >> dropped_bits)];
  }

  void add(const LatencyHistogram& other) {
    std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  }

  /// Processes pool their histograms by adding these.
  std::span<std::int64_t> counts() { return counts_; }
  std::int64_t count() const { return std::reduce(counts_.begin(), counts_.end()); }

  /// The middle of the first bucket by which `percent` of the values have come. Needs a value.
  double percentile(double percent) const {
    std::size_t bucket = 0;
    for (double missing = count() * percent / 100; (missing -= counts_[bucket]) > 0;) {
      ++bucket;
    }
    const int dropped_bits = std::max(0, static_cast<int>(bucket >> kept_bits) - 1);
    return std::ldexp(bucket - (dropped_bits << kept_bits) + 0.5, dropped_bits) - 0.5;
  }

 private:
  static constexpr int kept_bits = 8;

  std::vector<std::int64_t> counts_ = std::vector<std::int64_t>((64 - kept_bits + 1) << kept_bits);
};

}  // namespace sb
