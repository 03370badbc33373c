#include "core/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/statistics.hpp"

namespace sb {
namespace {

/// The fewest for which the median's confidence interval leaves out the extremes.
constexpr std::size_t block_count = 9;
constexpr std::size_t fewest_samples = 3;
/// The median may hide this share of lost time at most; beyond it the figure is the mean.
constexpr double hidden_time_limit = 0.01;

void add(Sample& total, const Sample& sample) {
  total.iterations += sample.iterations;
  total.time += sample.time;
}

Sample sum(std::span<const Sample> samples) {
  Sample total;
  for (const Sample& sample : samples) {
    add(total, sample);
  }
  return total;
}

double pace(const Sample& sample) {
  return sample.time.count() / sample.iterations;
}

std::vector<double> paces(std::span<const Sample> samples) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), pace);
  return values;
}

/// Drops the leading samples that stay on one side of the settled pace. A later stall is never dropped.
std::span<const Sample> without_ramp(std::span<const Sample> samples, double tolerance) {
  const std::size_t half = samples.size() / 2;
  const double settled = median(paces(samples.subspan(half)));
  const double side = pace(samples.front()) > settled ? 1 : -1;
  std::size_t ramp = 0;
  while (ramp < half && samples.size() - ramp > fewest_samples &&
         side * (pace(samples[ramp]) / settled - 1) > tolerance) {
    ++ramp;
  }
  return samples.subspan(ramp);
}

/// Blocks grow with the measurement, until each is long enough to contain any stall that recurs.
std::vector<double> block_paces(std::span<const Sample> samples) {
  const std::size_t blocks = std::min(block_count, samples.size());
  std::vector<double> values;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * samples.size() / blocks;
    const std::size_t end = (block + 1) * samples.size() / blocks;
    values.push_back(pace(sum(samples.subspan(first, end - first))));
  }
  return values;
}

}  // namespace

void split_iterations(Estimate& estimate, std::int64_t parts) {
  estimate.per_iteration /= parts;
  estimate.quality.iterations *= parts;
  for (double& seconds : estimate.series) {
    seconds /= parts;
  }
}

Sampler::Sampler(const Sampling& sampling) : sampling_(sampling) {}

bool Sampler::as_asked() const {
  return sampling_.count || sampling_.duration;
}

bool Sampler::warming_up() const {
  return sampling_.warm_up_count ? warm_up_total_.iterations < *sampling_.warm_up_count
                                 : !latest_ || warm_up_total_.time < sampling_.warm_up_time;
}

std::int64_t Sampler::next_iterations() const {
  if (stopped_) {
    return 0;
  }
  const std::optional<std::int64_t> limit = warming_up() ? sampling_.warm_up_count : sampling_.count;
  const std::int64_t done = (warming_up() ? warm_up_total_ : total_).iterations;
  constexpr double fastest_growth = 100;
  double iterations = limit ? fastest_growth : 1;
  if (latest_) {
    iterations = std::clamp(std::round(sampling_.sample_time.count() / pace(*latest_)), 1.0,
                            fastest_growth * latest_->iterations);
  }
  const auto whole = static_cast<std::int64_t>(iterations);
  // A short last sample would be mostly overhead, so the one before takes it in.
  return limit && *limit - done < 2 * whole ? *limit - done : whole;
}

void Sampler::record(const Sample& sample) {
  constexpr Seconds timer_resolution{1e-9};
  const Sample timed{sample.iterations, std::max(sample.time, timer_resolution)};
  if (warming_up()) {
    // The first call loads code and maps memory, which warms nothing.
    add(warm_up_total_, latest_ ? timed : Sample{.iterations = timed.iterations});
  } else {
    samples_.push_back(timed);
    add(total_, timed);
    stopped_ = should_stop();
  }
  latest_ = timed;
}

bool Sampler::should_stop() const {
  if (as_asked()) {
    return (sampling_.count && total_.iterations >= *sampling_.count) ||
           (sampling_.duration && total_.time >= *sampling_.duration);
  }
  if (total_.time >= sampling_.time_cap && samples_.size() >= fewest_samples) {
    return true;
  }
  return total_.time >= sampling_.minimum_time && estimate().quality.stop == StopReason::Sure;
}

Estimate Sampler::estimate() const {
  const std::span<const Sample> kept = as_asked() ? samples_ : without_ramp(samples_, sampling_.target_error);
  const Sample total = sum(kept);
  const std::vector<double> blocks = block_paces(kept);
  const Interval interval = median_interval(blocks);
  const double typical = median(blocks);
  const double hidden_time = std::abs(1 - typical / pace(total));

  Estimate estimate{.series = paces(kept)};
  estimate.per_iteration = Seconds(as_asked() || hidden_time > hidden_time_limit ? pace(total) : typical);
  Quality& quality = estimate.quality;
  quality.samples = std::ssize(kept);
  quality.iterations = total.iterations;
  quality.seconds = total.time.count();
  quality.spread = standard_deviation(estimate.series) / mean(estimate.series);
  quality.error = (interval.high - interval.low) / 2 / typical;
  quality.stall_share = std::max(0.0, 1 - median(estimate.series) / pace(total));

  const bool sure = kept.size() >= block_count && total.time >= sampling_.minimum_time &&
                    quality.error <= sampling_.target_error && hidden_time <= 2 * sampling_.target_error;
  quality.stop = sure ? StopReason::Sure : StopReason::TimeCap;
  if (as_asked()) {
    quality.stop = StopReason::AsAsked;
  }
  return estimate;
}

}  // namespace sb
