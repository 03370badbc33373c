#include <rapidcheck.h>

#include "core/shell_words.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(ShellWords, QuotingRoundTrips) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
      line += shell_quoted(word) + ' ';
    }
    RC_ASSERT(split_words(line) == words);
    RC_ASSERT(expand_command(line, {}).words == words);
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

TEST(ShellWords, ACommandExpandsAsInBash) {
  const SimpleCommand command =
      expand_command("A=new B=$A$TWO \\\n C= $UNSET x$TWO \"$TWO\" \"$UNSET\" $A \"a\\b\\$\" D=1",
                     {{"A", "old"}, {"TWO", "1 2"}});
  EXPECT_EQ(command.assignments, (Variables{{"A", "new"}, {"B", "new1 2"}, {"C", ""}}));
  EXPECT_THAT(command.words, ElementsAre("x1", "2", "1 2", "", "old", "a\\b$", "D=1"));
}

TEST(ShellWords, CommandsAreNeverRun) {
  EXPECT_EQ(expand("$(id) `id` $$ ${X}y$Y", {{"X", "1"}}), "$(id) `id` $$ 1y");
  for (const char* text : {"A=$(id)", "A=\"`id`\"", "a; b", "a | b", "$((1/0))", "$((1+))", "'open"}) {
    EXPECT_THROW(expand_command(text, {}), InputError) << text;
  }
}

}  // namespace
}  // namespace sb::test
