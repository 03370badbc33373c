#include <rapidcheck.h>

#include "core/regex.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(Text, SizesUseBinaryUnits) {
  EXPECT_EQ(parse_bytes("8"), 8);
  EXPECT_EQ(parse_bytes("1K"), 1024);
  EXPECT_EQ(parse_bytes("1.5MiB"), 3 << 19);
  EXPECT_EQ(parse_bytes("16g"), std::int64_t{16} << 30);
  for (const char* text : {"", "K", "-1", "1X", "1.2.3K", "99999999T"}) {
    EXPECT_THROW(parse_bytes(text), InputError) << text;
  }
}

TEST(Text, NumbersAreReadWholeOrRefused) {
  EXPECT_EQ(parse_integer("-100"), -100);
  EXPECT_EQ(parse_real("1e3"), 1000);
  for (const char* text : {"", "1.5", "12abc", "010", "99999999999999999999"}) {
    EXPECT_THROW(parse_integer(text), InputError) << text;
  }
  EXPECT_THROW(parse_real("nan"), InputError);
  EXPECT_THAT(parse_index_list("0,2-4"), ElementsAre(0, 2, 3, 4));
}

TEST(Regex, ARunawayPatternIsRefused) {
  EXPECT_THAT(Regex(R"(ib(\d)_(x)?)").search("an ib3_bw").value(), ElementsAre("ib3_", "3", ""));
  EXPECT_THROW(Regex("(a+)+$").search(std::string(60, 'a') + '!'), InputError);
}

TEST(ShellWords, QuotingRoundTrips) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
      line += shell_quoted(word) + ' ';
    }
    RC_ASSERT(split_words(line) == words);
    RC_ASSERT(expand_words(line, {}) == words);
  }));
}

TEST(ShellWords, ArithmeticAgreesWithTheCompilers) {
  EXPECT_TRUE(rc::check([] {
    const int a = *rc::gen::inRange(0, 1000);
    const int b = *rc::gen::inRange(1, 1000);
    const Variables variables = {{"A", std::to_string(a)}, {"B", std::to_string(b)}};
    RC_ASSERT(expand("x$(( (A + 3) % $B - -A / ${B} * 2 ))", variables) ==
              'x' + std::to_string((a + 3) % b - -a / b * 2));
  }));
}

TEST(ShellWords, CommandsAreNeverRun) {
  EXPECT_EQ(expand("$(id) `id` $$ ${X}y$Y", {{"X", "1"}}), "$(id) `id` $$ 1y");
  for (const char* text : {"A=$(id)", "A=\"`id`\"", "a; b", "a | b", "$((1/0))", "$((1+))", "'open"}) {
    EXPECT_THROW(expand_words(text, {}), InputError) << text;
  }
}

}  // namespace
}  // namespace sb::test
