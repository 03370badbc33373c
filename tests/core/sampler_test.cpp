#include <rapidcheck.h>

#include <cmath>
#include <functional>
#include <random>

#include "core/sampler.hpp"
#include "core/statistics.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

constexpr double millisecond = 1e-3;

struct Simulation {
  Estimate estimate;
  double elapsed = 0;
  std::int64_t iterations = 0;
};

/// `cost` gives the time of an iteration that starts at a moment.
Simulation simulate(const Sampling& sampling, const std::function<double(double now)>& cost) {
  Simulation simulation;
  Sampler sampler(sampling);
  while (const std::int64_t iterations = sampler.next_iterations()) {
    const double start = simulation.elapsed;
    for (std::int64_t i = 0; i < iterations; ++i) {
      simulation.elapsed += cost(simulation.elapsed);
    }
    simulation.iterations += iterations;
    sampler.record({iterations, Seconds(simulation.elapsed - start)});
  }
  simulation.estimate = sampler.estimate();
  return simulation;
}

/// Work of a millisecond, with `length` seconds taken away every `period`.
std::function<double(double)> stalling(double first, double period, double length) {
  return [=, next = first](double now) mutable {
    const bool stalls = now >= next;
    next += stalls ? period : 0;
    return millisecond + (stalls ? length : 0);
  };
}

TEST(Sampler, SteadyWorkStopsEarly) {
  const Simulation run = simulate({}, [](double) { return millisecond; });
  EXPECT_EQ(run.estimate.quality.stop, StopReason::Sure);
  EXPECT_NEAR(run.estimate.per_iteration.count(), millisecond, 1e-12);
  EXPECT_LT(run.elapsed, 0.15);
}

TEST(Sampler, TheRampIsDropped) {
  for (const double ramp : {0.3, -0.15}) {
    const Simulation run =
        simulate({}, [&](double now) { return millisecond * (1 + ramp * std::exp(-now / 0.05)); });
    EXPECT_EQ(run.estimate.quality.stop, StopReason::Sure);
    EXPECT_NEAR(run.estimate.per_iteration.count() / millisecond, 1, 0.005);
  }
}

TEST(Sampler, WorkThatNeverSettlesSaysSo) {
  const Simulation run = simulate({}, [](double now) { return millisecond * (1 + now / 4); });
  EXPECT_EQ(run.estimate.quality.stop, StopReason::TimeCap);
  EXPECT_LT(run.elapsed, 1.1);
}

TEST(Sampler, RecurringStallsShowInTheFigure) {
  for (const double period : {0.005, 0.02, 0.1, 0.3}) {
    const Simulation run = simulate({}, stalling(0.07, period, period / 10));
    EXPECT_NEAR(millisecond / run.estimate.per_iteration.count(), 0.9, 0.025) << period;
  }
  EXPECT_NEAR(simulate({}, stalling(0.07, 0.1, 0.01)).estimate.quality.stall_share, 0.1, 0.02);
}

TEST(Sampler, ALoneHiccupIsReportedAndLeavesTheFigure) {
  const Simulation run = simulate({}, stalling(0.07, 100, 0.003));
  EXPECT_NEAR(run.estimate.per_iteration.count(), millisecond, 1e-9);
  EXPECT_GT(run.estimate.quality.stall_share, 0.002);
}

TEST(Sampler, CountsAreHonouredExactly) {
  EXPECT_TRUE(rc::check([] {
    const Sampling sampling{.warm_up_count = *rc::gen::inRange(0, 500), .count = *rc::gen::inRange(1, 5000)};
    const double cost = std::pow(10.0, *rc::gen::inRange(-7, 0));
    const Simulation run = simulate(sampling, [&](double) { return cost; });
    RC_ASSERT(run.iterations == *sampling.warm_up_count + *sampling.count);
    RC_ASSERT(run.estimate.quality.iterations == *sampling.count);
  }));
}

TEST(Sampler, ADurationOverridesTheCap) {
  EXPECT_NEAR(simulate({.duration = Seconds(3)}, [](double) { return millisecond; }).estimate.quality.seconds,
              3, 0.005);
}

TEST(Statistics, TheIntervalHoldsTheMedianAsOftenAsItClaims) {
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::lognormal_distribution<double> skewed;
  for (const std::size_t count : {9, 100}) {
    int held = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> values(count);
      std::ranges::generate(values, [&] { return skewed(generator); });
      const Interval interval = median_interval(values);
      held += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_NEAR(held / 2000.0, 0.96, 0.015) << count;
  }
}

TEST(Statistics, QuantilesInterpolate) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(quantile({10, 30, 20}, 0.9), 28);
  EXPECT_EQ(quantile({7}, 1), 7);
  EXPECT_DOUBLE_EQ(standard_deviation(std::vector<double>{1, 2, 3}), 1);
}

}  // namespace
}  // namespace sb::test
