#include <rapidcheck.h>

#include <random>

#include "run/resume.hpp"
#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

const Step alone = step_of(Grouping::None);
const Step all_together = step_of(Grouping::AcrossHosts, {}, "tcp-bw");
const Step in_pairs = step_of(Grouping::AcrossHosts, Pattern{PatternType::PairWise}, "tcp-bw");

TEST(Coordinator, HostsGoAtTheirOwnPaceUntilAJointStep) {
  Simulation run(plan_of(2, {alone, step_of(Grouping::WithinHost), all_together}));
  run.finish(0);
  EXPECT_EQ(run.tasks[0].at(0).id.step, 1);
  run.finish(0);
  EXPECT_THAT(run.tasks[0], IsEmpty());
  run.finish(1);
  run.finish(1);
  EXPECT_EQ(run.tasks[0].at(0).position.group_size, 2);
  EXPECT_EQ(run.tasks[1].at(0).position.group_rank, 1);
}

TEST(Coordinator, AGatherAnswersOnlyWhenAllHaveArrived) {
  Simulation run(plan_of(2, {all_together}));
  run.say(1, Arrived{{}, ""});
  EXPECT_THAT(run.sent, IsEmpty());
  run.say(0, Arrived{{}, "id"});
  ASSERT_EQ(run.sent.size(), 2);
  EXPECT_EQ(std::get<Gathered>(run.sent[1].message).payloads, (std::map<int, std::string>{{0, "id"}}));
}

TEST(Coordinator, TheRankThatDidNotArriveIsNamedWhoeverRunsOutOfTimeFirst) {
  for (const bool absentee_first : {false, true}) {
    Simulation run(plan_of(3, {all_together}));
    run.say(0, Arrived{});
    run.say(2, Arrived{});
    if (absentee_first) {
      run.finish(1, Outcome::TimedOut, return_code::timed_out);
    }
    run.finish(0, Outcome::Abandoned, return_code::timed_out);
    EXPECT_THAT(run.problems_of(0), HasSubstr("waited for node1 rank 0"));
    run.wait(Seconds(3));
    run.finish(1, Outcome::Abandoned, return_code::group_failed);
    run.finish(2, Outcome::Abandoned, return_code::group_failed);
    run.play(Network{});

    EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(1));
    EXPECT_THAT(run.problems_of(1), HasSubstr("did not arrive"));
    EXPECT_THAT(run.hosts_with(Severity::Unverified), IsEmpty());
    EXPECT_TRUE(run.has_passed(0, 0) && run.has_passed(2, 0));
  }
}

TEST(Coordinator, RanksThatAllWaitedOutAnOutageAreMeasuredAgain) {
  Simulation run(plan_of(2, {all_together}));
  run.finish(0, Outcome::Abandoned, return_code::timed_out);
  run.finish(1, Outcome::Abandoned, return_code::timed_out);
  run.play(Network{});
  EXPECT_THAT(run.hosts_with(Severity::Unverified), IsEmpty());
  EXPECT_TRUE(run.has_passed(0, 0));
}

TEST(Coordinator, AGroupThatFailsWhileAMemberIsOutOfTouchIsMeasuredAgain) {
  Simulation run(plan_of(2, {all_together}));
  run.finish(0, Outcome::Failed, return_code::failed);
  run.say(1, Problem{Severity::Note, "was out of touch"});
  run.finish(1, Outcome::Failed, return_code::failed);
  run.play(Network{});
  EXPECT_THAT(run.hosts_with(Severity::Fault), IsEmpty());
  EXPECT_TRUE(run.has_passed(0, 0));
}

TEST(Coordinator, ALostHostsPartnersAreNotBlamedButWrongDataStands) {
  Simulation run(plan_of(4, {all_together}));
  run.finish(0, Outcome::Failed, return_code::failed);
  run.finish(1, Outcome::TimedOut, return_code::timed_out);
  run.finish(2, Outcome::Failed, return_code::bad_result);
  run.say(3, Lost{});
  run.play(Network{});
  EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(2, 3));
  EXPECT_THAT(run.hosts_with(Severity::Unverified), IsEmpty());
  EXPECT_TRUE(run.has_passed(0, 0));
}

TEST(Coordinator, AHostWhoseOnlyPartnerIsLostIsNotCalledHealthy) {
  Simulation run(plan_of(2, {all_together}));
  run.finish(0, Outcome::Failed, return_code::failed);
  run.say(1, Lost{});
  ASSERT_TRUE(run.coordinator->finished());
  EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(1));
  EXPECT_THAT(run.hosts_with(Severity::Unverified), ElementsAre(0));
}

TEST(Coordinator, FaultyHostsStayOutOfGroupsOnlyInBuiltInSuites) {
  for (const bool built_in : {true, false}) {
    Plan plan = plan_of(3, {alone, all_together});
    plan.screens_hosts = built_in;
    Simulation run(plan, {.review = [] { return Review{.faulty_hosts = {1}}; }});
    run.play(Network{});
    EXPECT_EQ(run.has_passed(1, 1), !built_in);
    EXPECT_TRUE(run.has_passed(0, 1));
  }
}

TEST(Coordinator, ABorderlineStepIsMeasuredOnceMoreAndTheSecondFigureCounts) {
  Simulation run(plan_of(2, {alone}), {.review = [] { return Review{.borderline = {{1, 0}}}; }});
  double value = 0;
  run.play([&](int /*host*/, const Task& task, const HostGroup& /*group*/) {
    return Result{.task = task.id, .readings = {{.metric = "bw", .value = ++value}}};
  });
  EXPECT_EQ(value, 3);
  ASSERT_EQ(run.nodes[1].results.size(), 1);
  EXPECT_EQ(run.nodes[1].results[0].readings.at(0).value, 3);
}

TEST(Coordinator, ASecondMeasurementCanFindAFaultAndCannotHideOne) {
  for (const Purpose fails : {Purpose::Planned, Purpose::Repeat}) {
    Simulation run(plan_of(1, {alone}), {.review = [] { return Review{.borderline = {{0, 0}}}; }});
    run.play([&](int /*host*/, const Task& task, const HostGroup& /*group*/) {
      return task.id.purpose == fails
                 ? without_measurement(task.id, Outcome::Failed, return_code::bad_result, "")
                 : Result{task.id};
    });
    EXPECT_THAT(run.hosts_with(Severity::Fault), ElementsAre(0));
  }
}

TEST(Coordinator, RunningOutOfBudgetIsNoFault) {
  Plan plan = plan_of(2, {alone, all_together});
  plan.steps[0].needed_seconds = 11;
  Simulation run(plan, {.deadline = Instant(Seconds(10))});
  EXPECT_THAT(run.problems_of(0), HasSubstr("does not fit"));
  run.wait(Seconds(10));
  run.finish(0, Outcome::Interrupted, return_code::interrupted);
  // It saw its partner go before its own stop came.
  run.finish(1, Outcome::Failed, return_code::failed);
  ASSERT_TRUE(run.coordinator->finished());
  EXPECT_THAT(run.hosts_with(Severity::Fault), IsEmpty());
  EXPECT_THAT(run.hosts_with(Severity::Unverified), ElementsAre(0, 1));
}

const std::vector<Step> every_kind = {alone, in_pairs, all_together, step_of(Grouping::WithinHost),
                                      step_of(Grouping::AcrossHosts, Pattern{PatternType::KBatch, 2})};

TEST(Coordinator, WhateverHostsAreLostTheOthersGetCompleteResults) {
  EXPECT_TRUE(rc::check([] {
    const int hosts = *rc::gen::inRange(1, 9);
    Simulation run(plan_of(hosts, every_kind));
    std::mt19937 generator(*rc::gen::arbitrary<unsigned>());
    std::set<int> lost;
    for (int events = 0; !run.coordinator->finished(); ++events) {
      RC_ASSERT(events < 10'000);
      const auto host = static_cast<int>(generator() % hosts);
      if (generator() % 60 == 0) {
        lost.insert(host);
        run.say(host, Lost{});
      } else {
        run.finish(host);
      }
    }
    RC_ASSERT(run.hosts_with(Severity::Fault) == lost);
    for (int host = 0; host < hosts; ++host) {
      for (int step = 0; step < std::ssize(every_kind); ++step) {
        RC_ASSERT(std::ranges::count(run.nodes[host].results, step,
                                     [](const Result& result) { return result.task.step; }) > 0);
        RC_ASSERT(run.has_passed(host, step) || lost.contains(host) || hosts - lost.size() < 2);
      }
    }
  }));
}

TEST(Resume, WhereverTheFrontEndDiesNothingFinishedIsRepeatedAndTheCulpritIsFound) {
  const Network network{{{{2}, 3}}};
  const Plan plan = plan_of(6, every_kind);
  Simulation whole(plan);
  whole.play(network);
  for (auto end = whole.journal.begin(); end != whole.journal.end(); ++end) {
    const std::vector<Envelope> kept = finished_work(plan, {whole.journal.begin(), end});
    Simulation resumed(plan, {.finished = kept});
    resumed.play(network);

    const auto is_result = [](const Envelope& envelope) {
      return std::holds_alternative<Result>(envelope.message);
    };
    // At most the groups of one round are cut off half-way.
    EXPECT_GE(std::ranges::count_if(kept, is_result) + 6,
              std::count_if(whole.journal.begin(), end, is_result));
    EXPECT_EQ(resumed.assignments.size() + std::ranges::count_if(kept, is_result), whole.assignments.size());
    EXPECT_THAT(resumed.hosts_with(Severity::Fault), ElementsAre(2));
    EXPECT_THAT(resumed.hosts_with(Severity::Unverified), IsEmpty());
  }
}

TEST(Resume, ALostHostStaysFaultyAndAnUnreachedOneGetsItsTurn) {
  const Plan plan = plan_of(3, {alone, alone});
  Simulation first(plan);
  first.say(0, Lost{.host_to_blame = true});
  first.say(1, Lost{.host_to_blame = false});
  first.play(Network{});

  Simulation resumed(plan, {.finished = finished_work(plan, first.journal)});
  resumed.play(Network{});
  EXPECT_EQ(resumed.assignments.size(), 2);
  EXPECT_TRUE(resumed.has_passed(1, 1));
  EXPECT_THAT(resumed.hosts_with(Severity::Fault), ElementsAre(0));
  EXPECT_THAT(resumed.hosts_with(Severity::Unverified), IsEmpty());
}

TEST(Resume, WrongDataInAGroupThatWasCutOffIsNotExcused) {
  const Plan plan = plan_of(2, {all_together});
  Simulation first(plan);
  first.finish(0, Outcome::Failed, return_code::bad_result);

  Simulation resumed(plan, {.finished = finished_work(plan, first.journal)});
  resumed.play(Network{});
  EXPECT_THAT(resumed.hosts_with(Severity::Fault), ElementsAre(0));
}

}  // namespace
}  // namespace sb::test
