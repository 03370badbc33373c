#include "diagnose/judge/scatter.hpp"

#include <algorithm>
#include <numbers>

namespace sb {
namespace {

/// The usual scatter counts for as much as this many values.
constexpr double weight_of_usual = 6;
constexpr double outlier_deviations = 4.5;
/// The standard deviation of a normal distribution over its median absolute deviation.
constexpr double per_median_deviation = 1.4826;
/// Below this, a far better figure is taken for scatter and not for an oddity.
constexpr std::size_t enough_to_drop_the_best = 8;
constexpr int enough_to_show_tails = 8;
constexpr std::size_t largest_sample = 400;

double sign_of(Better better) {
  return better == Better::Lower ? -1 : 1;
}

double at_position(std::vector<double>& values, std::size_t position) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(position));
  return values[position];
}

/// Within 0.02 for any chance below 1%.
double normal_quantile(double chance) {
  const double twice_log = -2 * std::log(chance);
  return std::sqrt(twice_log - std::log(2 * std::numbers::pi * (twice_log - 2)));
}

}  // namespace

double shortfall(double value, double expected, Better better) {
  return sign_of(better) * std::log(expected / std::max(value, expected * 1e-9));
}

double shortfall_of_share(double share, Better better) {
  return better == Better::Lower ? std::log1p(share) : -std::log1p(-share);
}

double figure_at(double shortfall, double expected, Better better) {
  return expected * std::exp(-sign_of(better) * shortfall);
}

double typical_of(std::vector<double> values, Better better) {
  return at_position(values, (values.size() - (better == Better::Lower ? 1 : 0)) / 2);
}

double Scatter::bar(double chance) const {
  // A close fit to the quantile of Student's t.
  const double z = normal_quantile(chance);
  const double exponent = z * z * (freedom - 1.5) / ((freedom - 1) * (freedom - 1));
  return deviation * std::sqrt(freedom * std::expm1(exponent));
}

Scatter scatter_of(std::vector<double> shortfalls, double usual) {
  std::vector<double> distances(shortfalls.size());
  std::ranges::transform(shortfalls, distances.begin(), [](double value) { return std::abs(value); });
  const double rough = per_median_deviation * at_position(distances, (distances.size() - 1) / 2);
  const double cut = outlier_deviations * std::max(rough, usual);
  const bool keeps_the_best = shortfalls.size() < enough_to_drop_the_best;
  std::erase_if(shortfalls, [&](double value) { return value > cut || (value < -cut && !keeps_the_best); });

  double squares = weight_of_usual * usual * usual;
  for (const double value : shortfalls) {
    squares += value * value;
  }
  const double freedom = weight_of_usual + shortfalls.size() - 1;
  return {std::sqrt(squares / freedom), freedom};
}

double Norm::bar_between_runs(double chance) const {
  return count >= enough_to_show_tails ? scatter.bar(chance) : noise_multiple * scatter.deviation;
}

double chance_for_each_figure(const Fleet& fleet) {
  constexpr double chance_for_a_node = 2e-4;
  const auto figures = std::ranges::count_if(fleet.columns, [](const Column& column) {
    return column.meaning.role == Role::Figure && !column.meaning.of_group;
  });
  return chance_for_a_node / std::max<double>(figures, 1);
}

Norm norm_of(std::span<const double> values, const Meaning& meaning) {
  Norm norm{.count = static_cast<int>(values.size()), .scatter = {meaning.scatter, weight_of_usual}};
  std::vector<double> shortfalls(values.begin(), values.end());
  norm.typical = values.empty() ? absent : typical_of(shortfalls, meaning.better);
  if (norm.typical > 0) {
    for (double& value : shortfalls) {
      value = shortfall(value, norm.typical, meaning.better);
    }
    norm.scatter = scatter_of(std::move(shortfalls), meaning.scatter);
  }
  return norm;
}

std::vector<int> sample_of(std::span<const int> nodes) {
  if (nodes.size() <= largest_sample) {
    return {nodes.begin(), nodes.end()};
  }
  // One from each equal stretch, at a place that never falls in step with a rack's size.
  std::vector<int> sample(largest_sample);
  for (std::size_t at = 0; at < largest_sample; ++at) {
    const double turns = at * std::numbers::phi;
    const double place = (at + turns - std::floor(turns)) * nodes.size() / largest_sample;
    sample[at] = nodes[static_cast<std::size_t>(place)];
  }
  return sample;
}

std::vector<double> sample_of(const Column& column, std::span<const int> nodes) {
  std::vector<double> values;
  const auto take = [&](std::span<const int> chosen) {
    values.clear();
    for (const int node : chosen) {
      if (const double value = column.at(node); column.is_measurement(value)) {
        values.push_back(value);
      }
    }
  };
  nodes = column.within(nodes);
  take(sample_of(nodes));
  if (nodes.size() > largest_sample && values.size() < largest_sample / 2) {
    take(nodes);
  }
  return values;
}

double noise_of(const Steadiness& evidence, const Meaning& meaning) {
  constexpr double noise_of_a_glimpse = 0.7;
  if (meaning.is_jittery() && evidence.is_glimpse) {
    return noise_of_a_glimpse;
  }
  // What disturbs a host comes and goes more slowly than a measurement lasts, so more samples do not help.
  return meaning.is_jittery() ? std::max(evidence.spread, evidence.error) : evidence.error;
}

}  // namespace sb
