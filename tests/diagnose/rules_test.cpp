#include <fmt/core.h>

#include "diagnose/rules/generate_baseline.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

using testing::StartsWith;

constexpr const char* floor_rule =
    "floor: {function: value, criteria: 'lambda x:x<20', categories: PCIe, metrics: 'mem-bw/.*_bw'}";

class Rules : public testing::Test {
 protected:
  std::filesystem::path file(const std::vector<std::string>& rules) {
    box_.write("rules.yaml", rule_file(rules));
    return box_.path("rules.yaml");
  }

  Judged by(const std::vector<std::string>& rules, const Metrics& baseline = {}) {
    return judged(nodes_, {.rules = load_rules(file(rules)), .baseline = baseline_of(baseline)});
  }

  static std::string slow(const std::string& metrics, const std::string& more = "") {
    return fmt::format(
        "slow: {{function: variance, criteria: 'lambda x:x<-0.05', categories: C, metrics: '{}'{}}}", metrics,
        more);
  }

  Sandbox box_;
  Nodes nodes_ = healthy_nodes(5);
};

TEST_F(Rules, ValueAndVarianceNameThePartAndTheRule) {
  const std::vector<std::string> rules = {floor_rule, slow("gemm-flops/fp64")};
  const Metrics baseline = {{"gemm-flops/fp64_tc_flops", 19'000}};
  EXPECT_EQ(by(rules, baseline).verdict, Verdict::Healthy);
  nodes_["n1"]["mem-bw/h2d_bw:2"] = 13;
  nodes_["n2"]["gemm-flops/fp64_tc_flops:0"] = 17'100;
  EXPECT_THAT(
      by(rules, baseline).faults,
      ElementsAre(
          "n1 GPU 2: host copies: mem-bw/h2d_bw:2 is 13 GB/s, which breaks rule 'floor' (lambda x:x<20).",
          StartsWith("n2 GPU 0: matrix products at 90% of the baseline")));
}

TEST_F(Rules, AMissingOrMarkedValueIsNotAccepted) {
  nodes_["n1"].erase("kernel-launch/wall_time:2");
  nodes_["n2"]["kernel-launch/wall_time:0"] = -1;
  nodes_["n3"]["kernel-launch/wall_time:1"] = garbled;
  nodes_["n4"]["kernel-launch/rare_time"] = 0.5;
  EXPECT_THAT(
      by({"r: {function: value, criteria: 'lambda x:x>1', categories: C, metrics: 'kernel-launch/.*'}"})
          .faults,
      ElementsAre(StartsWith("n1 GPU 2"), StartsWith("n2 GPU 0"), StartsWith("n3 GPU 1")));
}

TEST_F(Rules, AFailureCheckCoversEveryMatchAndABenchmarkThatNeverRan) {
  const std::string check = "f: {function: failure_check, criteria: 'lambda x:x>0', categories: F, metrics: ";
  nodes_["n1"]["mem-bw/return_code:3"] = 32;
  nodes_["n2"].erase("mem-bw/return_code:1");
  EXPECT_THAT(by({check + "mem-bw/return_code}"}).faults,
              ElementsAre(StartsWith("n1 GPU 3: mem-bw failed"), StartsWith("n2 GPU 1")));
  EXPECT_EQ(by({check + "nccl-bw/return_code}"}).faults.size(), 5U);
}

TEST_F(Rules, ADeadPatternIsNamedWithTheNearestMetrics) {
  EXPECT_THAT(by({floor_rule, slow(R"(gemm-flops/*_tc_.*:\d*)")}).doubts,
              ElementsAre(AllOf(HasSubstr("rules.yaml:4: rule 'slow' is dead"),
                                HasSubstr("gemm-flops/fp16_tc_flops:N"))));
  for (const char* pattern : {".*/return_code", "mem-bw", "kernel-launch:.*/.*"}) {
    EXPECT_EQ(by({floor_rule, slow(pattern)}).verdict, Verdict::CouldNotTell) << pattern;
  }
}

TEST_F(Rules, APatternForRanksFitsALoneRank) {
  nodes_ = {{"n0", {{"mem-bw/h2d_bw", 13}}}};
  EXPECT_THAT(by({slow(R"(mem-bw/h2d_bw:\d+)")}, {{"mem-bw/h2d_bw", 26}}).faults,
              ElementsAre(HasSubstr("at 50%")));
  EXPECT_THAT(by({slow("mem-bw/h2d_bw:1")}).doubts, Contains(HasSubstr("is dead")));
}

TEST_F(Rules, OneForABenchmarkThatFailedEverywhereIsNotCalledDead) {
  nodes_ = {{"n0", {{"mem-bw/h2d_bw", 26}, {"nccl-bw/return_code", 35}}}};
  EXPECT_THAT(by({floor_rule, slow("nccl-bw/.*bw")}).doubts,
              ElementsAre(HasSubstr("nccl-bw gave no figures on any node"),
                          StartsWith("n0: nccl-bw/return_code is 35")));
}

TEST_F(Rules, OneForABenchmarkThatNobodyRanIsNotApplied) {
  const Judged result = by({floor_rule, slow("nccl-bw/.*")});
  EXPECT_EQ(result.verdict, Verdict::Healthy);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("rule 'slow' is not applied")));
  EXPECT_THAT(by({slow("nccl-bw/.*")}).doubts, ElementsAre(HasSubstr("no rule applied")));
}

TEST_F(Rules, ABadBaselineOrCriterionSpoilsThatRuleAlone) {
  nodes_["n1"]["mem-bw/h2d_bw:2"] = 13;
  const Judged result = by(
      {slow("gemm-flops/.*"),
       "odd: {function: value, criteria: 'lambda x:1/x>2', categories: C, metrics: mem-bw/ret}", floor_rule},
      {{"gemm-flops/fp64_tc_flops", 0}});
  EXPECT_THAT(result.doubts,
              ElementsAre(AllOf(HasSubstr("rule 'slow' cannot judge"), HasSubstr("5 more")),
                          AllOf(HasSubstr("rule 'odd' fails"), HasSubstr("division by zero"))));
  EXPECT_THAT(result.faults, ElementsAre(StartsWith("n1 GPU 2")));
}

TEST_F(Rules, TheBaselineMustSuitTheFleet) {
  EXPECT_THAT(by({slow("mem-bw/h2d")}, {{"mem-bw/h2d_bw", 22}}).doubts, ElementsAre(HasSubstr("stale")));
  EXPECT_EQ(by({slow("mem-bw/h2d")}, {{"mem-bw/h2d_bw", 23.5}}).verdict, Verdict::Healthy);
  EXPECT_THAT(by({slow("mem-bw/h2d")}, {{"mem-bw/h2d_bw", 30}}).notes, ElementsAre(HasSubstr("like amount")));
}

TEST_F(Rules, StoredRulesFailANodeOnlyThroughMultiRules) {
  const std::vector<std::string> rules = {
      slow("gemm-flops/fp64", ", store: true"),
      R"(two: {function: multi_rules, criteria: 'lambda label: label["slow"] >= 2', categories: C})",
      "nics: {store: true, categories: N, metrics: ib-loopback/.*}",
      R"yaml(uneven: {function: multi_rules, categories: N, criteria: 'lambda l: min(l["nics"].values()) < 0.9 * max(l["nics"].values())'})yaml"};
  scale(nodes_["n1"], "fp64_tc_flops:0", 0.8);
  scale(nodes_["n2"], "fp64_tc_flops", 0.8);
  scale(nodes_["n3"], "8388608:2", 0.8);
  EXPECT_THAT(by(rules, {{"gemm-flops/fp64_tc_flops", 19'000}}).faults,
              ElementsAre(AllOf(StartsWith("n2 "), HasSubstr("rule 'two'")),
                          AllOf(StartsWith("n3 NIC 2"), HasSubstr("rule 'uneven'"))));
}

TEST_F(Rules, AnErrorInsideMultiRulesIsNoPass) {
  EXPECT_THAT(
      by({"codes: {store: true, categories: C, metrics: mem-bw/return_code}",
          R"yaml(m: {function: multi_rules, categories: C, criteria: 'lambda l: 1 / max(l["codes"].values()) < 1'})yaml"})
          .doubts,
      ElementsAre(AllOf(HasSubstr("rule 'm' fails on n0"), HasSubstr("division by zero"))));
}

TEST_F(Rules, AFailureThatNoRuleLooksAtIsNoPass) {
  nodes_["n1"]["gpu-burn/gpu_2_pass"] = 0;
  nodes_["n2"]["nccl-bw/return_code"] = 124;
  nodes_["n3"]["nccl-bw/return_code"] = 0;
  EXPECT_THAT(by({floor_rule}).doubts, ElementsAre("n1: gpu-burn/gpu_2_pass is 0, expected 1.",
                                                   "n2: nccl-bw/return_code is 124, expected 0."));
}

TEST_F(Rules, AFileAsAnEditorSavesItReadsAlike) {
  box_.write("saved.yaml",
             "\xEF\xBB\xBF# mine\r\n\r\nsuperbench:\r\n  rules:\r\n\r\n    floor:\t# why\r\n      "
             "function:\tvalue \r\n"
             "      criteria: >-\r\n        lambda x:\r\n        x<20\r\n      categories: PCIe\r\n      "
             "metrics:\r\n"
             "      - mem-bw/.*_bw\t\r\n");
  nodes_["n1"]["mem-bw/h2d_bw:2"] = 13;
  EXPECT_THAT(judged(nodes_, {.rules = load_rules(box_.path("saved.yaml"))}).faults,
              ElementsAre(HasSubstr("is 13 GB/s, which breaks rule 'floor' (lambda x: x<20)")));
}

TEST_F(Rules, MistakesInTheFileAreLocated) {
  const auto error = [&](const std::string& rule) {
    return input_error_of([&] { load_rules(file({floor_rule, rule})); });
  };
  EXPECT_THAT(error("r: {function: varience}"), HasSubstr("rules.yaml:4"));
  EXPECT_THAT(error("r: {function: varience, categories: C}"), HasSubstr("the nearest is 'variance'"));
  EXPECT_THAT(error("r: {criteria: 'lambda x:x>0', categories: C, metrics: a/b}"),
              HasSubstr("'function' is missing"));
  EXPECT_THAT(error(slow(R"(mem-bw/.*\)")), AllOf(HasSubstr("rules.yaml:4"), HasSubstr("cannot be used")));
  EXPECT_THAT(error(slow("a/b", ", stor: true")), HasSubstr("the nearest is 'store'"));
  EXPECT_THAT(error(R"(m: {function: multi_rules, criteria: 'lambda l: l["floor"] > 0', categories: C})"),
              HasSubstr("unknown stored rule 'floor'"));
}

TEST_F(Rules, SummariesPoolOnlyWhatBelongsTogether) {
  const Fleet fleet = fleet_of(
      {{"a", {{"x:perf/one_bw", 1}, {"x:perf/two_bw", 10}, {"y/p1_q2_time:0", 2}, {"y/p3_q4_time:0", -1}}},
       {"b", {{"x:perf/one_bw", 3}, {"x:perf/two_bw", 30}, {"y/p1_q2_time:0", 4}, {"y/p3_q4_time:0", 9}}}});
  const FleetSummary summary = summarize_fleet(
      fleet,
      load_summary_rules(file(
          {"one: {categories: C, statistics: [mean, std, p25], aggregate: true, metrics: 'x:perf/.*'}",
           R"(two: {categories: C, statistics: [count, min, max], aggregate: 'p(\d)_q(\d)', metrics: y/.*})"})));
  ASSERT_EQ(summary.categories.size(), 1U);
  std::vector<std::string> lines;
  for (const SummaryLine& line : summary.categories.front().second) {
    lines.push_back(fmt::format("{} {} {:.4g}", line.metric, line.statistic, line.value));
  }
  EXPECT_THAT(lines, ElementsAre("x:perf/one_bw mean 2", "x:perf/one_bw std 1.414", "x:perf/one_bw p25 1.5",
                                 "x:perf/two_bw mean 20", "x:perf/two_bw std 14.14", "x:perf/two_bw p25 15",
                                 "y/p*_q*_time:0 count 3", "y/p*_q*_time:0 min 2", "y/p*_q*_time:0 max 9"));
}

TEST_F(Rules, AGeneratedBaselineDropsWhatBreaksTheRules) {
  nodes_["n1"]["mem-bw/h2d_bw:2"] = 6;
  const Fleet fleet = fleet_of(nodes_);
  const auto pools = load_summary_rules(
      file({"s: {categories: C, statistics: mean, aggregate: true, metrics: 'mem-bw/.*_bw'}"}));
  EXPECT_NEAR(generate_baseline(fleet, pools, {}).figures.at("mem-bw/h2d_bw").value, 25, 0.1);
  const auto trimmed = generate_baseline(
      fleet, pools,
      load_rules(
          file({slow(R"(mem-bw/h2d_bw:\d+)"), "kept: {store: true, categories: C, metrics: mem-bw/.*}"})));
  ASSERT_EQ(trimmed.figures.size(), 1U);
  EXPECT_NEAR(trimmed.figures.at("mem-bw/h2d_bw").value, 26, 0.1);
}

TEST_F(Rules, AGeneratedBaselineKeepsEqualValuesExactlyUnderAnyFunction) {
  const std::string loss = "bert_models/pytorch-bert-base/deterministic_loss";
  for (auto& [name, figures] : nodes_) {
    figures[loss] = 0.1 + 4.605170185988092;
    figures["gpu-burn/gpu_0_pass"] = name == "n1" ? 0 : 1;
  }
  nodes_["n5"] = nodes_["n6"] = nodes_["n0"];
  const auto pools =
      load_summary_rules(file({"s: {categories: C, statistics: mean, metrics: [bert_models/, gpu-burn/]}"}));
  const auto rules = load_rules(file(
      {"same: {function: variance, criteria: 'lambda x: x != 0', categories: C, metrics: bert_models/}",
       "flag: {function: failure_check, criteria: 'lambda x: x != 1', categories: C, metrics: gpu-burn/}"}));
  const GeneratedBaseline generated = generate_baseline(fleet_of(nodes_), pools, rules);
  EXPECT_EQ(generated.figures.at(loss).value, nodes_["n0"][loss]);
  EXPECT_EQ(generated.figures.at("gpu-burn/gpu_0_pass").value, 1);
}

}  // namespace
}  // namespace sb::test
