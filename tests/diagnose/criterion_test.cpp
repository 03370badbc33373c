#include <fmt/core.h>
#include <rapidcheck.h>

#include "core/text.hpp"
#include "diagnose/rules/criterion.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

bool holds(const std::string& body, double x) {
  return Criterion("lambda x: " + body).is_met(x);
}

std::string refusal(const std::string& text) {
  return input_error_of([&] { return Criterion(text); });
}

TEST(Criteria, FollowPythonsPrecedenceAndArithmetic) {
  for (const char* body : {"x == 3",
                           "x>2.5e0 and x!=0",
                           "-x**2 == -9",
                           "2**-1 == .5",
                           "2**3**2 == 512",
                           "1+x*2 == 7",
                           "-7 // 2 == -4",
                           "-7 % x == 2",
                           "7 % -x == -2",
                           "1 < x <= 3 < 4",
                           "not 1 < x < 2",
                           "x < 0 or not x > 5",
                           "True if x > 1 else False",
                           "abs(-x) == 3",
                           "round(2.5) == 2",
                           "round(2.675, 2) == 2.67",
                           "round(1250, -2) == 1200",
                           "int(-x / 2) == -1",
                           "float(x) == +3",
                           "x in (1, 3)",
                           "x not in [0]",
                           "min(x, 1, 2) == 1",
                           "max([x]) == 3",
                           "(0 or x) == 3",
                           "True + True == 2",
                           "[1, 2, x][-1] == 3",
                           "1_000 > x",
                           "sum(a * x for a in [1, 2, 3] if a > 1) == 15",
                           "len([a for a in (1, 2)]) == 2",
                           "all(any(a == b for b in [1, 2]) for a in [2, 1])",
                           "x > 0 or 1 / 0 > 1",
                           "bool(x)  # a comment"}) {
    EXPECT_TRUE(holds(body, 3)) << body;
    EXPECT_FALSE(holds(fmt::format("not ({})", split(body, '#').front()), 3)) << body;
  }
}

TEST(Criteria, ReadStoredCountsAndValues) {
  using Collection = Criterion::Collection;
  const Criterion::Value nics =
      std::make_shared<const Collection>(Collection{true, {"a", "b"}, {20.0, 25.0}});
  const Criterion::Value label =
      std::make_shared<const Collection>(Collection{true, {"one", "two", "nics"}, {1.0, 2.0, nics}});
  for (const char* body :
       {R"(label["one"] + label['two'] >= 3)", R"(label["nics"]["b"] == 25)", R"(len(label["nics"]) == 2)",
        R"(min(label["nics"].values()) / max(label["nics"].values()) < 0.95)",
        R"(sum(label[k] for k in ["one", "two"]) == 3)", R"("a" in label["nics"].keys())"}) {
    EXPECT_TRUE(Criterion(fmt::format("lambda label: {}", body)).is_met(label)) << body;
  }
}

TEST(Criteria, RefuseTheRestByName) {
  for (const char* text : {">", "5", ">5", "x>5"}) {
    EXPECT_THAT(refusal(text), HasSubstr("must start with 'lambda'"));
  }
  EXPECT_THAT(refusal("lambda x:x+1"), HasSubstr("true or false"));
  EXPECT_THAT(refusal("lambda x: __import__('os').system('id') > 0"),
              HasSubstr("'__import__' is not supported"));
  EXPECT_THAT(refusal("lambda x: x.__class__ > 0"), HasSubstr("'__class__' is not supported"));
  EXPECT_THAT(refusal("lambda x: x & 1 > 0"), HasSubstr("'&' is not supported"));
  EXPECT_THAT(refusal("lambda x:\xC2\xA0x > 0"), HasSubstr("no-break space"));
  EXPECT_THAT(refusal("lambda x: y > 0"), HasSubstr("unknown name 'y'"));
  EXPECT_THAT(refusal("lambda x: bool((x > 0)"), HasSubstr("ends where ')' was expected"));
  EXPECT_THAT(refusal("lambda x: abs(x, 1) > 0"), HasSubstr("abs() cannot take 2 arguments"));
}

TEST(Criteria, HaveLimits) {
  EXPECT_THAT(refusal("lambda x: " + std::string(500, '(') + "x>0" + std::string(500, ')')),
              HasSubstr("nested deeper"));
  EXPECT_THAT(refusal("lambda x: x > " + std::string(3000, '1')), HasSubstr("longer than the limit"));
  std::string chain = "x";
  std::string loops = "1";
  for (int depth = 0; depth < 25; ++depth) {
    chain = fmt::format("0 < ({}) < 1", chain);
    loops = fmt::format("sum({} for a in [1, 2, 3, 4])", loops);
  }
  EXPECT_THAT(refusal("lambda x: " + chain), HasSubstr("more terms than the limit"));
  EXPECT_THROW(holds(loops + " > 0", 0), CriterionError);
}

TEST(Criteria, AnErrorInsideIsNeverFalse) {
  for (const char* body :
       {"1 / x > 0", "1 % x > 0", "min([]) > 0", "x[0] > 0", "[1][2] > 0", "(-1) ** 0.5 > x"}) {
    EXPECT_THROW(holds(body, 0), CriterionError) << body;
  }
}

TEST(Criteria, AnyTokensGiveAResultOrAnError) {
  const std::vector<std::string> tokens = {
      "x",   "1",   "0",  "(",    ")",        "[", "]",    ",",    "<",   "==",        "-",  "/",  "**",
      "not", "and", "if", "else", "for a in", "a", "sum(", "min(", "'k'", ".values()", "in", "\"", "."};
  EXPECT_TRUE(rc::check([&] {
    const std::string body = join(
        *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(tokens))), " ");
    try {
      RC_ASSERT(holds("bool(" + body + ")", 2) != holds("not bool(" + body + ")", 2));
    } catch (const std::runtime_error& error) {
      RC_ASSERT(dynamic_cast<const InputError*>(&error) != nullptr ||
                dynamic_cast<const CriterionError*>(&error) != nullptr);
    }
  }));
}

}  // namespace
}  // namespace sb::test
