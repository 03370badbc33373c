#pragma once

#include <span>
#include <vector>

// Every function here needs at least one value.
namespace sb {

double mean(std::span<const double> values);

/// With n - 1 in the divisor; 0 for a single value.
double standard_deviation(std::span<const double> values);

/// Interpolates linearly between neighbours. `share` runs from 0 to 1.
double quantile(std::vector<double> values, double share);

double median(std::vector<double> values);

struct Interval {
  double low = 0;
  double high = 0;
};

/// The narrowest pair of order statistics that holds the true median with 95% confidence, whatever the
/// distribution. Below six values no pair does, and the whole range is given.
Interval median_interval(std::vector<double> values);

}  // namespace sb
