#include "config/config.hpp"
#include "run/budget.hpp"
#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

std::vector<std::string> order_of(const std::vector<std::string>& benchmarks, const Experience& experience) {
  Plan plan = plan_of(1, {});
  for (const std::string& benchmark : benchmarks) {
    plan.steps.push_back(step_of(Grouping::None, {}, benchmark));
  }
  fit_to_budget(plan, Seconds(60), experience);
  std::vector<std::string> names;
  std::ranges::transform(plan.steps, std::back_inserter(names), &Step::name);
  return names;
}

TEST(Budget, WithoutHistoryThePublishedSharesDecide) {
  EXPECT_THAT(order_of({"gemm-flops", "mem-bw", "ib-loopback"}, {}),
              ElementsAre("ib-loopback", "mem-bw", "gemm-flops"));
}

TEST(Budget, AFaultThatAnotherStepFindsCountsOnce) {
  const Experience experience{.faults_found = {{"a", {1, 2, 3}}, {"b", {1, 2, 3, 4}}, {"c", {5}}},
                              .seconds = {{"a", 1}, {"b", 2}, {"c", 1}}};
  EXPECT_THAT(order_of({"ib-loopback", "b", "c", "a"}, experience),
              ElementsAre("a", "c", "b", "ib-loopback"));
}

TEST(Budget, LesserStepsLeaveTimeForABetterOneAcrossHosts) {
  Plan plan = plan_of(2, {step_of(Grouping::AcrossHosts, {}, "group"), step_of(Grouping::None, {}, "own")});
  fit_to_budget(plan, Seconds(60),
                {.faults_found = {{"group", {1}}}, .seconds = {{"group", 30}, {"own", 2}}});
  EXPECT_EQ(plan.steps[0].name, "own");
  EXPECT_EQ(plan.steps[0].needed_seconds, 32);
}

TEST(Suites, EachRunsItsStepsAcrossHostsLast) {
  for (const char* level : {"quick", "standard", "burn-in"}) {
    const Config suite = read_built_in_suite(
        level, std::vector<std::string>{"superbench.benchmarks.cpu-stream:added={enable: true}"});
    EXPECT_THAT(suite.warnings, IsEmpty());
    EXPECT_TRUE(suite.plan.screens_hosts);
    EXPECT_TRUE(std::ranges::is_partitioned(
        suite.plan.steps, [](const Step& step) { return step.grouping != Grouping::AcrossHosts; }));
  }
}

}  // namespace
}  // namespace sb::test
