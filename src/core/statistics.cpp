#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace sb {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - centre) * (value - centre);
  }
  return values.size() > 1 ? std::sqrt(squares / (values.size() - 1)) : 0;
}

double quantile(std::vector<double> values, double share) {
  const double position = share * (values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return *below + (above - *below) * (position - std::floor(position));
}

double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

Interval median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  // The number of values below the true median is binomial, with a chance of one half for each.
  const auto count = static_cast<double>(values.size());
  double log_chance = -count * std::numbers::ln2;
  double tail = std::exp(log_chance);
  std::size_t dropped = 0;
  for (;; ++dropped) {
    log_chance += std::log((count - dropped) / (dropped + 1.0));
    tail += std::exp(log_chance);
    if (tail > 0.025) {
      return {values[dropped], values[values.size() - 1 - dropped]};
    }
  }
}

}  // namespace sb
