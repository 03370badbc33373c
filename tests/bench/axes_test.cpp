#include <fmt/core.h>
#include <rapidcheck.h>

#include "bench/axes.hpp"
#include "benchmarks/catalogue.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

std::vector<std::string> values(const char* benchmark, const std::string& axis) {
  return parse_axis(benchmark_named(benchmark), axis).values;
}

TEST(Axes, ListsRangesAndExponents) {
  EXPECT_THAT(values("mem-bw", "size=1M"), ElementsAre("1M"));
  EXPECT_THAT(values("mem-bw", "size[pow2]=[20:22]"), ElementsAre("1048576", "2097152", "4194304"));
  EXPECT_THAT(values("mem-bw", "size=[1K:3K:1K, 64]"), ElementsAre("1024", "2048", "3072", "64"));
  EXPECT_THAT(values("mem-bw", "sleep=[0.1:0.3:0.1]"), ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(values("cublaslt-gemm", "shapes=['16:64,8,8', '1,2,3']"), ElementsAre("16:64,8,8", "1,2,3"));
}

TEST(Axes, ARangeHoldsItsStartAndNeverPassesItsStop) {
  EXPECT_TRUE(rc::check([] {
    const int start = *rc::gen::inRange(1, 100);
    const int stop = start + *rc::gen::inRange(0, 100);
    const int step = *rc::gen::inRange(1, 20);
    const auto range = values("gemm-flops", fmt::format("m=[{}:{}:{}]", start, stop, step));
    RC_ASSERT(std::stoi(range.front()) == start);
    RC_ASSERT(std::stoi(range.back()) <= stop && std::stoi(range.back()) + step > stop);
  }));
}

TEST(Axes, MistakesAreNamed) {
  const auto error_in = [](const char* axis) { return input_error_of([&] { values("mem-bw", axis); }); };
  EXPECT_THAT(error_in("sise=1"), HasSubstr("the nearest is 'size'"));
  EXPECT_THAT(error_in("size"), HasSubstr("name=value"));
  EXPECT_THAT(error_in("size=[64:16]"), HasSubstr("reaches its stop"));
  EXPECT_THAT(error_in("size=[16:1T]"), HasSubstr("more than 10000 points"));
  EXPECT_THAT(error_in("size[pow2]=[99]"), HasSubstr("exponent"));
  EXPECT_THAT(error_in("memory=[pinned,pined]"), HasSubstr("the nearest is 'pinned'"));
}

}  // namespace
}  // namespace sb::test
