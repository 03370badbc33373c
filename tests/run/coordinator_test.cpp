#include <rapidcheck.h>

#include <random>

#include "core/version.hpp"
#include "run/coordinator.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

Step step_of(Grouping grouping, std::optional<Pattern> pattern = {}) {
  return {.benchmark = "command", .grouping = grouping, .pattern = pattern};
}

/// Hosts that do what the test tells them to.
struct Simulation {
  Simulation(int hosts, std::vector<Step> steps)
      : plan{.hosts = std::vector<std::string>(hosts), .steps = std::move(steps)},
        tasks(hosts),
        results(hosts) {
    for (int host = 0; host < hosts; ++host) {
      plan.hosts[host] = "node" + std::to_string(host);
    }
    coordinator.emplace(
        plan, [this](const Envelope& envelope) { deliver(envelope); },
        [this](const Envelope& envelope) { record(envelope); });
    coordinator->start();
    for (int host = 0; host < hosts; ++host) {
      say(host, Hello{std::string(version())});
    }
  }

  void deliver(const Envelope& envelope) {
    if (const auto* assignment = std::get_if<Assignment>(&envelope.message)) {
      EXPECT_THAT(tasks[envelope.host], IsEmpty());
      tasks[envelope.host] = assignment->tasks;
    } else if (const auto* gathered = std::get_if<Gathered>(&envelope.message)) {
      answers.push_back(gathered->payloads);
    }
  }

  void record(const Envelope& envelope) {
    if (const auto* result = std::get_if<Result>(&envelope.message)) {
      EXPECT_TRUE(results[envelope.host].emplace(result->task, *result).second) << "recorded twice";
    }
  }

  void say(int host, Message message) { coordinator->receive({host, std::move(message)}, {}); }

  void finish(int host, Outcome outcome = Outcome::Passed) {
    for (const Task& task : std::exchange(tasks[host], {})) {
      say(host, without_measurement(task.id, outcome, 0, ""));
    }
  }

  Plan plan;
  std::vector<std::vector<Task>> tasks;
  std::vector<std::map<TaskId, Result>> results;
  std::vector<std::map<int, std::string>> answers;
  std::optional<Coordinator> coordinator;
};

TEST(Coordinator, HostsGoAtTheirOwnPaceUntilAJointStep) {
  Simulation run(2, {step_of(Grouping::None), step_of(Grouping::WithinHost), step_of(Grouping::AcrossHosts)});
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
  Simulation run(2, {step_of(Grouping::AcrossHosts)});
  run.say(1, Arrived{{}, ""});
  EXPECT_THAT(run.answers, IsEmpty());
  run.say(0, Arrived{{}, "id"});
  EXPECT_EQ(run.answers, (std::vector<std::map<int, std::string>>(2, {{0, "id"}})));
}

TEST(Coordinator, ARankThatOnlyWaitedIsNotBlamed) {
  Simulation run(2, {step_of(Grouping::AcrossHosts)});
  run.say(0, Arrived{});
  run.finish(0, Outcome::TimedOut);
  run.finish(1, Outcome::TimedOut);
  EXPECT_EQ(run.results[0].at({}).outcome, Outcome::Abandoned);
  EXPECT_THAT(run.results[0].at({}).problems.at(0).text, HasSubstr("waited for node1 rank 0"));
  EXPECT_EQ(run.results[1].at({}).outcome, Outcome::TimedOut);
}

TEST(Coordinator, WhateverHostsAreLostEveryHostAccountsForEveryStep) {
  EXPECT_TRUE(rc::check([] {
    const int hosts = *rc::gen::inRange(1, 7);
    Simulation run(hosts,
                   {step_of(Grouping::None), step_of(Grouping::AcrossHosts, Pattern{PatternType::PairWise}),
                    step_of(Grouping::AcrossHosts), step_of(Grouping::WithinHost)});
    std::mt19937 generator(*rc::gen::arbitrary<unsigned>());
    for (int events = 0; !run.coordinator->finished(); ++events) {
      RC_ASSERT(events < 10'000);
      const auto host = static_cast<int>(generator() % hosts);
      if (generator() % 30 == 0) {
        run.say(host, Lost{});
      } else {
        run.finish(host);
      }
    }
    for (const auto& results : run.results) {
      std::set<int> steps;
      for (const auto& [task, result] : results) {
        steps.insert(task.step);
      }
      RC_ASSERT(steps.size() == run.plan.steps.size());
    }
  }));
}

}  // namespace
}  // namespace sb::test
