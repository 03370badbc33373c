#include <fmt/core.h>

#include "core/json.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

constexpr const char* recorded_cases = SB_SOURCE_DIR "/../shared/cases/analysis";
constexpr const char* markup = "</script><img src=x>|\"";

class Reports : public testing::Test {
 protected:
  Reports() {
    Nodes nodes = healthy_nodes(6);
    nodes[markup] = nodes["=1+1"] = nodes["n0"];
    nodes[markup]["mem-bw/h2d_bw:1"] = 13;
    nodes["=1+1"].erase("mem-bw/h2d_bw:2");
    nodes["n0"]["tcp-bw/link_1024_bw_0:n0_n1:0"] = 3;
    for (auto& [name, figures] : nodes) {
      figures["ib-loopback/ib_write_bw_1024:0"] = 3;
    }
    box_.write("r.jsonl", json_lines(nodes));
    box_.write("b.json", R"({"mem-bw/h2d_bw": 26})");
    box_.write("rules.yaml", rule_file({"r: {function: variance, criteria: 'lambda x: min(x, 0) <= -0.05', "
                                        "categories: PCIe, metrics: mem-bw/h2d}"}));
  }

  void write(const std::string& formats, const std::string& more = "--output-dir .") {
    const Finished finished = box_.run(
        fmt::format("sb diagnose r.jsonl -r rules.yaml -b b.json --output-file-format {} {}", formats, more));
    ASSERT_EQ(finished.exit_code, 1) << finished;
  }

  Sandbox box_;
};

TEST_F(Reports, JsonHasSuperBenchsShape) {
  write("json,jsonl");
  const Json rows = Json::parse(box_.read("diagnosis_summary.json"));
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0]["index"], markup);
  EXPECT_EQ(rows[0]["diagnosis/issue_details"],
            "mem-bw/h2d_bw:1(B/L: 26.0000 VAL: 13.0000 VAR: -50.00% Rule:lambda x: min(x, 0) <= -0.05)");
  EXPECT_EQ(rows[0]["mem-bw/h2d_bw:1"], -0.5);
  EXPECT_EQ(rows[1]["diagnosis/category"], "FailedTest");
  EXPECT_EQ(rows[1]["mem-bw/h2d_bw:2"], "N/A");
  EXPECT_EQ(Json::parse(box_.run("tail -1 diagnosis_summary.jsonl").out)["Defective Details"],
            "mem-bw/h2d_bw:2_miss");
}

TEST_F(Reports, AllNodesKeepRawValuesAndTrueIssueCounts) {
  write("json,md", "--output-dir . --output-all");
  const Json rows = Json::parse(box_.read("diagnosis_summary.json"));
  ASSERT_EQ(rows.size(), 8U);
  EXPECT_EQ(rows[0]["diagnosis/issue_num"], 1);
  EXPECT_EQ(rows[0]["mem-bw/h2d_bw:1"], 13);
  EXPECT_EQ(rows[2]["diagnosis/accept"], true);
  EXPECT_THAT(box_.read("diagnosis_summary.md"), HasSubstr("| 13.0 |"));
}

TEST_F(Reports, NamesStayText) {
  write("md,html,excel,prometheus,findings");
  EXPECT_THAT(box_.read("diagnosis_summary.md"),
              AllOf(HasSubstr(R"(| &lt;/script>&lt;img src=x>\|" | PCIe |)"), HasSubstr("| -50.0% |")));
  EXPECT_THAT(box_.read("diagnosis_summary.html"),
              AllOf(Not(HasSubstr("<img")), HasSubstr("<td>&lt;/script&gt;")));
  EXPECT_THAT(box_.read("diagnosis_summary.prom"),
              HasSubstr(R"(sb_node_verdict{node="</script><img src=x>|\""} 1)"));
  const Json findings = Json::parse(box_.read("diagnosis_findings.json"));
  EXPECT_EQ(findings["nodes"][markup], "faulty");
  EXPECT_EQ(findings["findings"][0]["part"], "GPU 1");
  EXPECT_THAT(box_.run("unzip -p diagnosis_summary.xlsx").out,
              AllOf(HasSubstr("<t>=1+1</t>"), Not(HasSubstr("<f>")), HasSubstr("Not Accept"),
                    HasSubstr("FFC7CE"), HasSubstr("<v>-0.5</v>")));
}

TEST_F(Reports, TheSameInputGivesTheSameBytes) {
  const std::string formats = "html,excel,json,jsonl,md,findings,prometheus";
  write(formats, "--output-dir one");
  write(formats, "--output-dir two");
  EXPECT_EQ(box_.run("diff -r one two && ls -A one | wc -l").out, "7\n");
}

TEST_F(Reports, ThePageDrawsInABrowser) {
  if (box_.run("command -v chromium").exit_code != 0) {
    GTEST_SKIP() << "needs chromium";
  }
  write("html");
  const std::string page =
      box_.run(
              "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
              "--user-data-dir=profile "
              "--dump-dom \"file://$PWD/diagnosis_summary.html#h2d\" | sed '/<script id/,$d'")
          .out;
  EXPECT_THAT(page, AllOf(HasSubstr(R"(<circle class="outlier")"), HasSubstr(">50%</div>"),
                          HasSubstr("<canvas"), HasSubstr("<h3 class=\"verdict-1\">&lt;/script&gt;"),
                          Not(HasSubstr("title=\"n1\"")), Not(HasSubstr("gemm-flops/fp"))));
}

TEST_F(Reports, MatchWhatSuperBenchWrote) {
  if (!std::filesystem::exists(recorded_cases)) {
    GTEST_SKIP() << "needs SuperBench's recorded output";
  }
  const Finished finished = box_.run(std::string("cases=") + recorded_cases + R"(
      set -e
      run() { name=$1; shift; sb result "$@" -d $cases/results-summary.jsonl --output-dir out/$name >/dev/null; }
      run thresholds diagnosis -r $cases/thresholds.yaml -b $cases/baseline.json --output-file-format json,md
      run combined diagnosis -r $cases/combined.yaml -b $cases/baseline.json --output-file-format json --output-all
      run summary summary -r $cases/summary.yaml
      run baseline generate-baseline -sr $cases/summary.yaml
      diff -rq $cases/expected out)");
  EXPECT_EQ(finished.exit_code, 0) << finished;
}

}  // namespace
}  // namespace sb::test
