#include <rapidcheck.h>

#include <random>

#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

Plan plan_with(int hosts, const Pattern& pattern) {
  return plan_of(hosts, {step_of(Grouping::AcrossHosts, pattern, "tcp-bw")});
}

int search_rounds(const Simulation& run) {
  int rounds = 0;
  for (const Envelope& envelope : run.journal) {
    if (const auto* trial = std::get_if<Trial>(&envelope.message);
        trial != nullptr && trial->purpose == Purpose::Search) {
      rounds = std::max(rounds, trial->round + 1);
    }
  }
  return rounds;
}

TEST(Culprit, SlowOrFailingHostsAreNamedUnderAnyPattern) {
  EXPECT_TRUE(rc::check([] {
    const int batch = *rc::gen::inRange(1, 9);
    const int hosts = 3 * std::max(batch, 2) + *rc::gen::inRange(0, 12);
    const auto bad = *rc::gen::container<std::set<int>>(*rc::gen::inRange(1, 3),
                                                        rc::gen::resize(100, rc::gen::inRange(0, hosts)));
    const double bandwidth = *rc::gen::element(0.0, 5.0, 8.5);
    Network network;
    for (const int host : bad) {
      network.faults[{host}] = bandwidth;
    }
    Simulation run(
        plan_with(hosts, batch == 1 ? Pattern{PatternType::PairWise} : Pattern{PatternType::KBatch, batch}));
    run.play(network);
    RC_ASSERT(run.hosts_with(Severity::Fault) == bad);
    RC_ASSERT(run.hosts_with(Severity::Unverified).empty());
    for (const int host : bad) {
      RC_ASSERT(run.problems_of(host).find("link between") == std::string::npos);
    }
  }));
}

TEST(Culprit, ManyTrialsOfSuspectsDoNotMakeTheirSpeedTheStandard) {
  Simulation run(plan_with(9, {PatternType::KBatch, 3}));
  run.play(Network{{{{0}, 5}, {{1}, 5}}});
  EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(0, 1));
}

TEST(Culprit, ABadLinkInsideAGroupOfAnySizeIsNamed) {
  EXPECT_TRUE(rc::check([] {
    const int batch = *rc::gen::inRange(2, 10);
    // Within the first group; ten or fewer hosts sort by their numbers.
    const auto ends = *rc::gen::container<std::set<int>>(2, rc::gen::resize(100, rc::gen::inRange(0, batch)));
    Plan plan = plan_with(3 * batch, {PatternType::KBatch, batch});
    for (int host = 10; host < 3 * batch; ++host) {
      plan.hosts[host] = "other" + std::to_string(host);
    }
    Simulation run(plan);
    run.play(Network{{{ends, *rc::gen::element(0.0, 4.0)}}});
    RC_ASSERT(run.hosts_with(Severity::Fault) == ends);
    RC_ASSERT(run.problems_of(*ends.begin()).find("link between") != std::string::npos);
    RC_ASSERT(run.hosts_with(Severity::Unverified).empty());
  }));
}

TEST(Culprit, OneHostThatFailsAGroupOfAllIsFoundByHalving) {
  Simulation run(plan_with(64, {}));
  run.play(Network{{{{41}, 0}}});
  EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(41));
  EXPECT_THAT(run.hosts_with(Severity::Unverified), IsEmpty());
  EXPECT_LE(search_rounds(run), 8);
  EXPECT_TRUE(run.has_passed(40, 0));
}

TEST(Culprit, AGroupOfAllIsHalvedWhenTheDiagnosisFindsItSlow) {
  Simulation run(plan_with(16, {}), {.review = [] { return Review{.slow_joint_steps = {0}}; }});
  run.play(Network{{{{5}, 6}}});
  EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(5));
  EXPECT_THAT(run.problems_of(5), HasSubstr("gave 6 GB/s where 10 GB/s is usual"));
}

TEST(Culprit, ABenchmarkThatRunsForLongIsNotRunAgainAndAgain) {
  for (const auto& [minutes, rounds] : {std::pair{6, 2}, {20, 0}}) {
    Simulation run(plan_with(16, {PatternType::KBatch, 8}));
    run.play([&, seconds = 60 * minutes](int /*host*/, const Task& task, const HostGroup& group) {
      Result result = Network{{{{1}, 5}}}.result_of(task, group);
      result.ended = result.started + seconds;
      return result;
    });
    EXPECT_EQ(search_rounds(run), rounds);
    EXPECT_THAT(run.hosts_with(Severity::Unverified), Contains(1));
  }
}

TEST(Culprit, AfterItsOwnChecksHavePassedASlowHostsNicIsNamed) {
  Plan plan = plan_with(6, {PatternType::KBatch, 2});
  plan.screens_hosts = true;
  Simulation run(plan);
  run.play(Network{{{{3}, 5}}});
  EXPECT_THAT(run.problems_of(3), testing::StartsWith("NIC: "));
}

TEST(Culprit, AHostThatFailsOrSlowsATrainingGroupIsNamedAndNotItsNic) {
  for (const double pace : {0, 5}) {
    Plan plan =
        plan_of(8, {step_of(Grouping::AcrossHosts, Pattern{PatternType::KBatch, 2}, "pytorch-bert-base")});
    plan.screens_hosts = true;
    Simulation run(plan);
    run.play([&](int /*host*/, const Task& task, const HostGroup& group) {
      Result result = Network{{{{3}, pace}}}.result_of(task, group);
      std::ranges::for_each(result.readings,
                            [](Reading& reading) { reading.metric = "bf16_train_throughput"; });
      return result;
    });
    EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(3));
    EXPECT_THAT(run.problems_of(3), Not(HasSubstr("NIC")));
  }
}

TEST(Culprit, WhatIsSlowOnlyOnceIsANote) {
  Simulation run(plan_with(6, {PatternType::PairWise}));
  run.play([](int /*host*/, const Task& task, const HostGroup& group) {
    return (task.id.purpose == Purpose::Planned ? Network{{{{1, 4}, 5}}} : Network{}).result_of(task, group);
  });
  EXPECT_THAT(run.hosts_with(Severity::Fault), IsEmpty());
  EXPECT_THAT(run.hosts_with(Severity::Unverified), IsEmpty());
  EXPECT_THAT(run.problems_of(1), HasSubstr("not when it was measured again"));
}

TEST(Culprit, WrongDataIsNotExcusedByAGoodRepeatOrLostInASearch) {
  for (const Purpose purpose : {Purpose::Planned, Purpose::Search}) {
    Simulation run(plan_with(6, {PatternType::KBatch, 2}));
    run.play([&](int host, const Task& task, const HostGroup& group) {
      return host == 1 && task.id.purpose == purpose && task.id.round == 0
                 ? without_measurement(task.id, Outcome::Failed, return_code::bad_result, "wrong data")
                 : (task.id.purpose == Purpose::Planned ? Network{{{{0, 1}, 5}}} : Network{})
                       .result_of(task, group);
    });
    EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(1));
  }
}

TEST(Culprit, NoiseBlamesNobody) {
  EXPECT_TRUE(rc::check([] {
    std::mt19937 generator(*rc::gen::arbitrary<unsigned>());
    std::normal_distribution<double> bandwidth(Network::healthy, 0.02 * Network::healthy);
    Simulation run(plan_with(12, {PatternType::PairWise}));
    run.play([&](int /*host*/, const Task& task, const HostGroup& group) {
      Result result = Network{}.result_of(task, group);
      std::ranges::for_each(result.readings, [&](Reading& reading) { reading.value = bandwidth(generator); });
      return result;
    });
    RC_ASSERT(run.hosts_with(Severity::Fault).empty());
  }));
}

TEST(Culprit, WhenEverythingFailsTheSearchSoonGivesUpAndTheFailuresStand) {
  Simulation run(plan_with(64, {}));
  run.play(Network{{{{}, 0}}});
  EXPECT_EQ(run.hosts_with(Severity::Fault).size(), 64);
  EXPECT_LE(search_rounds(run), 4);
}

}  // namespace
}  // namespace sb::test
