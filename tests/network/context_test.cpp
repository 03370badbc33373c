#include "benchmarks/catalogue.hpp"
#include "tests/network/group.hpp"

namespace sb::test {
namespace {

/// Stands in for tcp-bw, whose name gets it a group.
std::vector<Runner> running(void (*run)(Context&)) {
  return {{[] { return benchmark_named("tcp-bw"); }, run}};
}

TEST(Context, AllHoldOnlyWhatEveryRankGives) {
  Group group(3);
  const std::vector<Runner> runners = running([](Context& context) {
    const int rank = context.position().group_rank;
    EXPECT_TRUE(context.all_hold("same"));
    EXPECT_FALSE(context.all_hold(""));
    for (int odd = 0; odd < 3; ++odd) {
      EXPECT_FALSE(context.all_hold(rank == odd ? "other" : "same")) << odd;
      EXPECT_FALSE(context.all_hold(rank == odd ? "" : "same")) << odd;
    }
  });
  group.runners = runners;
  group.run("tcp-bw");
  EXPECT_THAT(group.outcomes(), testing::Each(Outcome::Passed));
}

TEST(Context, InTurnsASlowSpellHitsEveryFigureAlike) {
  RecordingUplink uplink;
  Workplace workplace;
  Context context({}, benchmark_named("tcp-bw"), uplink, workplace);
  Seconds now{0};
  const auto turn = [&](double pace) {
    return Turn{.work = [&now, pace](std::int64_t iterations) {
      const Seconds time(iterations * pace * (now > Seconds(0.1) && now < Seconds(0.2) ? 1.5 : 1));
      now += time;
      return time;
    }};
  };
  const std::vector<Measurement> measurements =
      context.measure_in_turns(std::vector{turn(1e-5), turn(2e-5), turn(4e-5)},
                               {.minimum_time = Seconds(0.1), .time_cap = Seconds(0.1)});
  const double slowdown = measurements.at(0).estimate.per_iteration.count() / 1e-5;
  EXPECT_GT(slowdown, 1.05);
  EXPECT_NEAR(measurements.at(1).estimate.per_iteration.count() / 2e-5, slowdown, 0.03);
  EXPECT_NEAR(measurements.at(2).estimate.per_iteration.count() / 4e-5, slowdown, 0.03);
}

}  // namespace
}  // namespace sb::test
