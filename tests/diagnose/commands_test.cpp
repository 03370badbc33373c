#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

class AnalysisCommands : public testing::Test {
 protected:
  AnalysisCommands() {
    Nodes nodes = healthy_nodes(12);
    scale(nodes["n3"], "h2d_bw:1", 0.5);
    box_.write("faulty.jsonl", json_lines(nodes));
    box_.write("repaired.jsonl", json_lines(healthy_nodes(12, 2)));
  }

  Sandbox box_;
};

TEST_F(AnalysisCommands, SuperBenchsCommandDiffersInOneExitCodeAndItsDefaults) {
  EXPECT_EQ(box_.run("sb diagnose faulty.jsonl").exit_code, 1);
  EXPECT_FALSE(box_.exists("outputs"));
  EXPECT_EQ(box_.run("sb result diagnosis -d faulty.jsonl && ls outputs/*/diagnosis_summary.xlsx").exit_code,
            0);
  box_.write("dead.yaml", rule_file({"r: {function: value, criteria: 'lambda x:x<20', categories: C, "
                                     "metrics: [mem-bw/h2d, mem-bw/h2h]}"}));
  EXPECT_EQ(
      box_.run("sb result diagnosis -d faulty.jsonl -r dead.yaml --output-file-format md --output-dir out")
          .exit_code,
      2);
  EXPECT_THAT(box_.read("out/diagnosis_summary.md"), HasSubstr("| n3 | C | mem-bw/h2d_bw:1(VAL: "));
}

TEST_F(AnalysisCommands, BadInputWritesNoReport) {
  box_.write("empty.jsonl", "");
  for (const std::string arguments : {"-d empty.jsonl", "", "faulty.jsonl --output-file-format pdf",
                                      "faulty.jsonl --tolerance 0", "faulty.jsonl -b empty.jsonl"}) {
    const Finished finished = box_.run("sb result diagnosis --output-dir out " + arguments);
    EXPECT_EQ(finished.exit_code, 2) << arguments;
    EXPECT_THAT(finished.err, HasSubstr("sb: "));
    EXPECT_FALSE(box_.exists("out"));
  }
}

TEST_F(AnalysisCommands, HostListsHoldOnlyWhatIsSure) {
  box_.run(R"(echo '{"node": "silent"}' >> faulty.jsonl)");
  EXPECT_EQ(box_.run("sb diagnose faulty.jsonl --faulty-hosts - --healthy-hosts good").out, "n3\n");
  EXPECT_EQ(box_.read("good"), "n0\nn1\nn10\nn11\nn2\nn4\nn5\nn6\nn7\nn8\nn9\n");
}

TEST_F(AnalysisCommands, LearnedRulesPassAnotherRunAndCatchTheFault) {
  EXPECT_THAT(box_.run("sb baseline faulty.jsonl --output-dir .").out, HasSubstr("Left out as faulty: n3."));
  EXPECT_EQ(box_.run("sb diagnose repaired.jsonl -r rules.yaml -b baseline.json").exit_code, 0);
  EXPECT_EQ(box_.run("sb diagnose faulty.jsonl -r rules.yaml -b baseline.json --faulty-hosts -").out, "n3\n");
  box_.run("echo '# mine' >> rules.yaml; sb baseline faulty.jsonl --output-dir .");
  box_.run("sb baseline faulty.jsonl --output-dir .");
  EXPECT_THAT(box_.read("rules.yaml.bak1"), HasSubstr("# mine"));
}

TEST_F(AnalysisCommands, CompareShowsARepairAndAnUpgradeAndNoNoise) {
  EXPECT_THAT(box_.run("sb compare faulty.jsonl repaired.jsonl").out,
              AllOf(HasSubstr("n3 GPU 1  mem-bw/h2d_bw:1"), HasSubstr("% better"),
                    HasSubstr("0 of 19 figures"), HasSubstr("1 part changed")));
  Nodes upgraded = healthy_nodes(12, 3);
  Nodes others;
  for (auto& [name, figures] : upgraded) {
    scale(figures, "fp64", 0.96);
    others["other-" + name] = figures;
  }
  for (const Nodes& nodes : {upgraded, others}) {
    box_.write("later.jsonl", json_lines(nodes));
    EXPECT_THAT(
        box_.run("sb compare repaired.jsonl later.jsonl").out,
        AllOf(HasSubstr("gemm-flops/fp64_tc_flops"), HasSubstr("% worse"), HasSubstr("1 of 19 figures")));
  }
  box_.write("unrelated.json", R"({"x/y_bw": 1})");
  EXPECT_EQ(box_.run("sb compare repaired.jsonl unrelated.json").exit_code, 2);
}

TEST_F(AnalysisCommands, SummaryAndGenerateBaselineTakeSuperBenchsFlags) {
  box_.write(
      "few.jsonl",
      json_lines({{"a", {{"m/a_bw:0", 12}, {"m/a_bw:1", 13}, {"m/b_time", 1.234e-5}, {"m/kept", 1}}}}));
  box_.write("s.yaml", rule_file({"s: {categories: C, statistics: mean, aggregate: true, metrics: m/.*}"}));
  box_.write("b.json", R"({"m/kept": 7.125})");
  EXPECT_EQ(
      box_.run("sb result generate-baseline -d few.jsonl -sr s.yaml -b b.json --output-dir .").exit_code, 0);
  EXPECT_EQ(box_.read("baseline.json"),
            "{\n  \"m/a_bw\": 12.5,\n  \"m/b_time\": 1.2e-05,\n  \"m/kept\": 7.125\n}");
  EXPECT_EQ(
      box_.run("sb result summary -d few.jsonl -r s.yaml --decimal-place-value 3 --output-dir .").exit_code,
      0);
  EXPECT_THAT(box_.read("results-summary.md"),
              HasSubstr("## C\n| metric | statistics | values |\n| --- | --- | --- |\n| m/a_bw | mean | 12.5 "
                        "|\n| m/b_time | mean | 1.23e-05 |"));
  EXPECT_EQ(box_.run("sb result summary -d faulty.jsonl -r s.yaml --output-dir .").exit_code, 2);
}

TEST_F(AnalysisCommands, ASummaryRuleThatMatchesNothingIsNamedWithWhatItMayHaveMeant) {
  box_.write("s.yaml", rule_file({"models: {categories: C, statistics: mean, metrics: "
                                  "model-benchmarks/pytorch-gpt2-large/float16_train_step_time}"}));
  const Finished finished = box_.run("sb result summary -d faulty.jsonl -r s.yaml --output-dir .");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.err,
              AllOf(HasSubstr("s.yaml:3: rule 'models'"), HasSubstr("/float16_train_step_time'"),
                    HasSubstr("nearest metrics are gpt_models/pytorch-gpt2-large/fp16_train_step_time")));
}

TEST_F(AnalysisCommands, ARunChecksItsStandardsFirstAndEndsWithFiguresAndVerdict) {
  box_.write("c.yaml", command_config({{"x", R"(parameters: {run: "cat figures"})"}}));
  EXPECT_THAT(box_.run("sb run -c c.yaml --output-dir out -b none.json").err, HasSubstr("none.json"));
  EXPECT_FALSE(box_.exists("out"));
  box_.write("figures", R"({"read_bw": 100})");
  EXPECT_EQ(box_.run("sb run -c c.yaml --output-dir out").exit_code, 0);
  box_.write("figures", R"({"read_bw": 90})");
  const Finished finished = box_.run("sb run -c c.yaml --output-dir out -b out");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("command:x/read_bw  90     -10.0%"),
                                  HasSubstr("at 90% of the baseline"), HasSubstr("Verdict: faulty")));
  EXPECT_TRUE(box_.exists("out/diagnosis_summary.html"));
}

}  // namespace
}  // namespace sb::test
