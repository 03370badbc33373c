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
              AllOf(HasSubstr(">=1+1</t>"), Not(HasSubstr("<f>")), HasSubstr("Not Accept"),
                    HasSubstr("FFC7CE"), HasSubstr("<v>-0.5</v>")));
}

TEST_F(Reports, AWorkbookOfManyPiecesIsWholeAndMergesItsCategories) {
  Nodes nodes = healthy_nodes(1500);
  nodes["n999"]["mem-bw/h2d_bw:1"] = 12.3456789;
  box_.write("r.jsonl", json_lines(nodes));
  box_.write("s.yaml", rule_file({"s: {categories: PCIe, statistics: [min, max], metrics: mem-bw/h2d}"}));
  const Finished finished = box_.run(
      "sb result summary -d r.jsonl -r s.yaml --output-file-format excel --output-dir . >&2 && "
      "unzip -tq results-summary.xlsx >&2 && unzip -p results-summary.xlsx | sed 's/<row /\\n&/g' | tail -n "
      "9");
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(finished.out, AllOf(testing::StartsWith(R"(<row r="1501">)"), HasSubstr(">n999<"),
                                  HasSubstr("<v>12.3456789</v>"), HasSubstr("<v>12.35</v>"),
                                  HasSubstr(R"(<mergeCell ref="A1:A8"/>)")));
}

TEST_F(Reports, LongDetailsAreWhole) {
  Nodes nodes = healthy_nodes(3);
  for (int rank = 0; rank < 40; ++rank) {
    nodes["n1"][fmt::format("mem-bw/h2d_bw:{}", rank)] = 13;
  }
  box_.write("r.jsonl", json_lines(nodes));
  write("json");
  const std::string details =
      Json::parse(box_.read("diagnosis_summary.json")).at(0)["diagnosis/issue_details"];
  EXPECT_EQ(std::ranges::count(details, '%'), 40);
}

TEST_F(Reports, PairsOfNcclMakeAHostMatrixWithTheLargestSizeFirst) {
  // Round and group, then the two hosts, as mpi_pattern.txt has them.
  const std::vector<std::tuple<std::string, int, int>> pairs = {{"0_0", 0, 3}, {"0_1", 1, 2}, {"1_0", 0, 1},
                                                                {"1_1", 2, 3}, {"2_0", 0, 2}, {"2_1", 3, 1}};
  Nodes nodes = healthy_nodes(4);
  for (const auto& [group, first, second] : pairs) {
    const double bandwidth = first == 2 || second == 2 ? 90 : 180;
    Metrics& figures = nodes[fmt::format("n{}", first)];
    figures[fmt::format("nccl-bw:pairs/allreduce_{}:1024_busbw", group)] = bandwidth / 1000;
    figures[fmt::format("nccl-bw:pairs/allreduce_{}:8589934592_busbw", group)] = bandwidth;
  }
  box_.write("run/results-summary.jsonl", json_lines(nodes));
  box_.write(
      "run/mpi_pattern.txt",
      "benchmark_name: nccl-bw:pairs pattern_type: pair-wise\nn0,n3;n1,n2\nn0,n1;n2,n3\nn0,n2;n3,n1\n\n");
  const Finished finished = box_.run("sb diagnose run --output-dir . --faulty-hosts -");
  EXPECT_EQ(finished.out, "n2\n");
  EXPECT_THAT(finished.err, HasSubstr("8589934592_busbw is 90 GB/s, expected 180"));

  const std::string page = box_.read("diagnosis_summary.html");
  const std::size_t start = page.find(R"({"nodes":)");
  const Json matrices = Json::parse(page.substr(start, page.find("</script>", start) - start))["pairs"];
  ASSERT_EQ(matrices.size(), 2U);
  EXPECT_EQ(matrices[0]["name"], "nccl-bw:pairs/allreduce_*:8589934592_busbw");
  const Finished cells = box_.run(fmt::format("echo {} | base64 -d | od -An -v -w12 -tf4 | tr -s ' ' | sort",
                                              matrices[0]["cells"].get<std::string>()));
  EXPECT_EQ(cells.out, " 0 1 180\n 0 2 90\n 0 3 180\n 1 2 90\n 2 3 90\n 3 1 180\n");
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
