#include <set>

#include "benchmarks/stress/sm_answers.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(SmAnswers, EachUnitsChainsEndApart) {
  for (std::size_t unit = 0; unit < sm_unit_names.size(); ++unit) {
    const std::vector<std::uint32_t> answers = known_answers(static_cast<SmUnit>(unit), 4096);
    EXPECT_GT(std::set(answers.begin(), answers.end()).size(), 28) << sm_unit_names.at(unit);
  }
}

TEST(SmAnswers, AWrongSmAndASlowOneAreNamed) {
  const std::vector<std::uint32_t> answers = known_answers(SmUnit::Integer, 0);
  SmRecord healthy{.rounds = 7, .best_nanoseconds = 1000};
  std::ranges::transform(answers, healthy.answers.begin(), [](std::uint32_t answer) { return 7 * answer; });
  std::vector<SmRecord> records(10, healthy);
  records[2] = {};
  records[4].answers[999] ^= 1;
  records[6].best_nanoseconds = 1050;
  records[8].best_nanoseconds = 1200;

  const SmVerdict verdict = judge_sms(records, answers, 0.1);
  EXPECT_EQ(verdict.took_part, 9);
  EXPECT_THAT(verdict.wrong, ElementsAre(4));
  ASSERT_EQ(verdict.slow.size(), 1);
  EXPECT_EQ(verdict.slow[0].sm, 8);
  EXPECT_NEAR(verdict.worst_lag, 0.2, 1e-9);
}

}  // namespace
}  // namespace sb::test
