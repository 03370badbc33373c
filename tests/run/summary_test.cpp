#include "run/progress.hpp"
#include "run/results_json.hpp"
#include "run/summary.hpp"
#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Summary, SuffixesAreRealRanks) {
  const Plan plan{.steps = {{.name = "b"}}};
  const std::vector<Result> results = {
      {.task = {.rank = 0}, .outcome = Outcome::Crashed, .return_code = 139},
      {.task = {.rank = 1},
       .readings = {{"each", 0, 5}, {"once", 0, 6, Reporting::Once}, {"max", 0, 9, Reporting::Maximum}}},
      {.task = {.rank = 2}, .readings = {{"max", 0, 7, Reporting::Maximum}}}};
  EXPECT_EQ(summarize(plan, results), (Summary{{"b/return_code:0", 139},
                                               {"b/return_code:1", 0},
                                               {"b/return_code:2", 0},
                                               {"b/each:1", 5},
                                               {"b/once", 6},
                                               {"b/max", 9}}));
}

TEST(Summary, RunsAreNumberedAndAFailedRoundIsNotOverwritten) {
  const Plan plan{.steps = {{.name = "b", .arguments = {{"run_count", {"2"}}}}}};
  const std::vector<Result> results = {{.task = {.round = 0}, .return_code = 3, .readings = {{"x", 0, 5}}},
                                       {.task = {.round = 1}}};
  EXPECT_EQ(summarize(plan, results), (Summary{{"b/return_code", 3}, {"b/0/x", 5}}));
}

TEST(Results, SayWhenAModelRanOnTheNativeEngine) {
  const Plan plan = plan_of(1, {step_of(Grouping::None, {}, "pytorch-bert-base"), step_of(Grouping::None)});
  EXPECT_THAT(results_json(plan, std::vector{Result{{0}}}), HasSubstr(R"("engine": "native")"));
  EXPECT_THAT(results_json(plan, std::vector{Result{{1}}}), Not(HasSubstr("engine")));
  testing::internal::CaptureStderr();
  Progress(plan).note({0, Started{{0}}});
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("pytorch-bert-base (native engine)"));
}

}  // namespace
}  // namespace sb::test
