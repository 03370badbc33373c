#include "run/summary.hpp"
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

}  // namespace
}  // namespace sb::test
