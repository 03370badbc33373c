#include <fmt/core.h>

#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

/// Each command runs with little memory and processor time.
class AnalysisLimits : public testing::Test {
 protected:
  AnalysisLimits() { box_.write("r.jsonl", json_lines(healthy_nodes(300))); }

  Finished capped(const std::string& arguments) {
    // Each thread's arena would count against the cap.
    return box_.run(fmt::format("ulimit -t 30; ulimit -v {}; MALLOC_ARENA_MAX=1 exec sb {}",
                                SB_MEMORY_CAP_KIB, arguments));
  }

  std::string refusal(const std::string& arguments) {
    const Finished finished = capped(arguments);
    EXPECT_EQ(finished.exit_code, 2) << finished;
    return finished.err;
  }

  std::string refusal_of_results(const std::string& text) {
    box_.write("r.jsonl", text);
    return refusal("diagnose r.jsonl");
  }

  static std::string rule(const std::string& criterion, const std::string& patterns) {
    return fmt::format(
        "{{function: value, criteria: 'lambda x: {}', categories: C, statistics: min, metrics: [{}]}}",
        criterion, patterns);
  }

  static std::string repeated(int count, std::string_view item) {
    std::string text;
    for (int number = 0; number < count; ++number) {
      text += fmt::format(fmt::runtime(item), number);
    }
    return text;
  }

  Sandbox box_;
};

TEST_F(AnalysisLimits, EndlessAndDeepFilesAreRefused) {
  EXPECT_THAT(refusal("diagnose r.jsonl -r /dev/zero"), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal("diagnose r.jsonl -b /dev/zero"), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal_of_results(repeated(1'000'000, "{{\"a\":")), HasSubstr("nested deeper than the limit"));
}

TEST_F(AnalysisLimits, TooManyNodesOrGapsAreRefused) {
  EXPECT_THAT(refusal_of_results(repeated(200'001, "{{\"node\": \"n{}\"}}\n")),
              HasSubstr("r.jsonl:200001: there are more nodes than the limit"));
  const std::string metrics = repeated(20'000, R"("m/x{}_bw": 1, )");
  EXPECT_THAT(refusal_of_results(fmt::format("{{{0}\"node\": \"a\"}}\n{1}{{{0}\"node\": \"b\"}}\n", metrics,
                                             repeated(40'000, "{{\"node\": \"n{}\"}}\n"))),
              HasSubstr("r.jsonl:40002: the nodes have too few metrics in common"));
}

TEST_F(AnalysisLimits, AliasesCannotMultiplyPatterns) {
  box_.write("rules.yaml", rule_file({"first: &rule " + rule("x > 0", repeated(2000, "m/x{}, ")),
                                      repeated(100, "r{}: *rule\n    ")}));
  EXPECT_THAT(refusal("diagnose r.jsonl -r rules.yaml"), HasSubstr("more patterns than the limit"));
}

TEST_F(AnalysisLimits, APatternIsStoppedOnOneNameAndOverMany) {
  box_.write("r.jsonl", fmt::format(R"({{{}"node": "a"}})",
                                    repeated(3000, R"("m/)" + std::string(40, 'a') + R"(_{}": 1, )")));
  box_.write("rules.yaml", rule_file({"r: " + rule("x > 0", R"('m/(a|aa)+\d')")}));
  EXPECT_THAT(refusal("diagnose r.jsonl -r rules.yaml"),
              AllOf(HasSubstr("rules.yaml:3"), HasSubstr("match limit")));
  box_.write("rules.yaml", rule_file({"r: " + rule("x > 0", repeated(3000, R"('m/(a|aa){{1,13}}\d{}', )"))}));
  EXPECT_THAT(refusal("result summary -d r.jsonl -r rules.yaml"),
              AllOf(HasSubstr("rules.yaml:3"), HasSubstr("limit of 2 s of processor time")));
}

TEST_F(AnalysisLimits, ACriterionIsStoppedOverManyValues) {
  std::string loops = "x";
  for (int depth = 0; depth < 5; ++depth) {
    loops = fmt::format("sum({} for a in [{}])", loops, repeated(12, "{}, "));
  }
  box_.write("rules.yaml", rule_file({"r: " + rule(loops + " < 0", "gpu-copy-bw/, gemm-flops/, mem-bw/")}));
  EXPECT_THAT(refusal("diagnose r.jsonl -r rules.yaml"), HasSubstr("limit of 2 s of processor time at 'r'"));
}

}  // namespace
}  // namespace sb::test
