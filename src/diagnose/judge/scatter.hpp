#pragma once

#include <span>
#include <vector>

#include "diagnose/fleet.hpp"

// Robust statistics of figures. A shortfall is the logarithm of a ratio, above 0 on the worse side.
namespace sb {

double shortfall(double value, double expected, Better better);

/// The shortfall of a figure that is worse by this share.
double shortfall_of_share(double share, Better better);

/// The figure that has this shortfall.
double figure_at(double shortfall, double expected, Better better);

/// The middle one; of two, the better, since faults only make things worse.
double typical_of(std::vector<double> values, Better better);

/// How far healthy figures stray.
struct Scatter {
  /// The standard deviation of their shortfalls.
  double deviation = 0;
  /// The degrees of freedom behind it.
  double freedom = 0;

  /// The shortfall that a healthy figure passes with about this chance.
  double bar(double chance) const;
};

/// Leaves out outliers, and leans on `usual` while there are few values. One shortfall is the centre's own.
Scatter scatter_of(std::vector<double> shortfalls, double usual);

/// What the healthy ones among some figures give.
struct Norm {
  int count = 0;
  double typical = absent;
  Scatter scatter;

  /// The shortfall from a figure of another run that counts. A few values cannot show the tails, so they are
  /// held to a multiple of their scatter.
  double bar_between_runs(double chance) const;
};

/// The chance of a false alarm that each figure may have, for a healthy node to pass all but 1 in 5,000
/// times.
double chance_for_each_figure(const Fleet& fleet);

Norm norm_of(std::span<const double> values, const Meaning& meaning);

/// The measurements of these nodes. Of a large fleet it takes a few hundred, spread evenly, which tell as
/// much.
std::vector<double> sample_of(const Column& column, std::span<const int> nodes);

/// The same choice of nodes.
std::vector<int> sample_of(std::span<const int> nodes);

/// How far one figure may be off, going by its own samples.
double noise_of(const Steadiness& evidence, const Meaning& meaning);

/// How many times its noise a figure must be off to count.
inline constexpr double noise_multiple = 3;

}  // namespace sb
