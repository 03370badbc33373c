#include <rapidcheck.h>

#include <numeric>
#include <set>

#include "run/schedule.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

std::vector<Round> rounds_of(const Pattern& pattern, int count) {
  std::vector<int> hosts(count);
  std::iota(hosts.begin(), hosts.end(), 0);
  return schedule(pattern, hosts);
}

TEST(Schedule, PairsComeInSuperBenchsOrder) {
  EXPECT_EQ(rounds_of({PatternType::PairWise}, 4),
            (std::vector<Round>{{{0, 3}, {1, 2}}, {{0, 1}, {2, 3}}, {{0, 2}, {3, 1}}}));
  EXPECT_EQ(rounds_of({PatternType::PairWise}, 3), (std::vector<Round>{{{1, 2}}, {{0, 1}}, {{0, 2}}}));
}

TEST(Schedule, EveryPairMeetsOnceAndNoHostIsInTwoPlaces) {
  EXPECT_TRUE(rc::check([] {
    const int count = *rc::gen::inRange(2, 30);
    std::set<std::pair<int, int>> met;
    for (const Round& round : rounds_of({PatternType::PairWise}, count)) {
      std::set<int> busy;
      for (const HostGroup& pair : round) {
        RC_ASSERT(busy.insert(pair[0]).second && busy.insert(pair[1]).second);
        RC_ASSERT(met.insert(std::minmax(pair[0], pair[1])).second);
      }
    }
    RC_ASSERT(std::ssize(met) == count * (count - 1) / 2);
  }));
}

TEST(Schedule, BatchesLeaveNoHostOut) {
  EXPECT_EQ(rounds_of({PatternType::KBatch, 2}, 5), (std::vector<Round>{{{0, 1}, {2, 3}}, {{3, 4}}}));
  EXPECT_THAT(rounds_of({PatternType::KBatch, 6}, 5), IsEmpty());
}

}  // namespace
}  // namespace sb::test
