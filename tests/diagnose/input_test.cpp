#include <fmt/format.h>

#include "diagnose/input/load.hpp"
#include "diagnose/learn.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

using testing::StartsWith;

class Input : public testing::Test {
 protected:
  Fleet load(const std::string& name) const { return load_fleet(std::array{box_.path(name).string()}); }

  Fleet read(const std::string& text) const {
    box_.write("r.jsonl", text);
    return load("r.jsonl");
  }

  std::string error(const std::string& text) const {
    return input_error_of([&] { read(text); });
  }

  Sandbox box_;
};

TEST_F(Input, FilesAsPeopleSaveThemReadAlike) {
  for (const char* text : {"{\"m/a_bw\": 1.5, \"node\": \"a\"}\n{\"node\": \"b\", \"m/a_bw\": 2}",
                           "\xEF\xBB\xBF{\"m/a_bw\":1.5,\"node\":\"a\"}\r\n\r\n\t{\"m/"
                           "a_bw\":\"2e0\",\"node\":\"b\",\"m/b\":null}\r\n\r\n",
                           "{\n  \"m/a_bw\": 1.5,\n  \"node\": \"a\"\n}\n{\n  \"m/a_bw\": 2,\n  \"node\": "
                           "\"b\", \"m/tag\": \"}\"\n}\n",
                           "{\"m/a_bw\": 1.5, \"node\": \"a\"}\r{\"m/a_bw\": 2, \"node\": \"b\"}\r",
                           R"({"m/a_bw": 1.5, "node": "a"}{"m/a_bw": 2, "node": "b"})",
                           R"([{"m/a_bw": 1.5, "node": "a"}, {"m/a_bw": 2, "node": "b"}])"}) {
    const Fleet fleet = read(text);
    ASSERT_EQ(fleet.column_count(), 1) << text;
    EXPECT_THAT(fleet.columns.front().values, ElementsAre(1.5, 2)) << text;
    EXPECT_EQ(fleet.nodes.back().name, "b");
  }
}

TEST_F(Input, PythonsNanIsKeptAsAFailure) {
  const Fleet fleet = read(R"({"m/NaN_bw": NaN, "m/b_bw": -Infinity, "node": "NaN"})");
  EXPECT_EQ(fleet.nodes.front().name, "NaN");
  EXPECT_EQ(fleet.columns.at(0).name, "m/NaN_bw");
  EXPECT_EQ(fleet.columns.at(0).at(0), garbled);
  EXPECT_EQ(fleet.columns.at(1).at(0), garbled);
}

TEST_F(Input, BadInputGivesFileLineAndCause) {
  const std::string good = "{\"m/a_bw\": 1, \"node\": \"a\"}\n\n";
  EXPECT_THAT(error(""), HasSubstr("r.jsonl:1: is empty"));
  EXPECT_THAT(error(good + R"({"m/a_bw": 1, "no)"), HasSubstr("r.jsonl:3: is cut off"));
  EXPECT_THAT(error(good + R"({"m/a_bw": 1})"), HasSubstr("r.jsonl:3: the key 'node'"));
  EXPECT_THAT(error(R"({"m/a_bw": 1})"), HasSubstr("r.jsonl:1: the key 'node'"));
  EXPECT_THAT(error(good + good), HasSubstr("r.jsonl:3: the node 'a' is in this file twice"));
  EXPECT_THAT(error("[\n" + good + ", null]"), HasSubstr("r.jsonl:4: expected a JSON object"));
  EXPECT_THAT(error(good + "[1]"), HasSubstr("r.jsonl:3: expected a JSON object"));
  EXPECT_THAT(error(good + R"({"m/a_bw": "1,5", "node": "b"})"),
              HasSubstr("r.jsonl:3: m/a_bw: '1,5' is not a number"));
  EXPECT_THAT(error(good + R"({"m/a_bw": 1, "m/a_bw": 2, "node": "b"})"),
              HasSubstr("r.jsonl:3: 'm/a_bw' is given twice"));
  EXPECT_THAT(error("{\n \"m/a_bw\": 1\n \"node\": \"a\"\n}"), HasSubstr("r.jsonl:3: is not valid JSON"));
  EXPECT_THAT(error("{\n \"m/a_bw\": 1,\n \"m/b_bw\": \"fast\"\n}"), HasSubstr("r.jsonl:3: m/b_bw: 'fast'"));
  EXPECT_THAT(error("[\n" + good), HasSubstr("is cut off"));
  EXPECT_THAT(error("\xFF\xFE{"), HasSubstr("UTF-16"));
  EXPECT_THAT(error("{\"a\": " + std::string(100'000, '[')), HasSubstr("nested deeper"));
  EXPECT_THAT(input_error_of([&] { load("none"); }), HasSubstr("none: cannot be opened"));
  EXPECT_THAT(input_error_of([&] { load(""); }), HasSubstr("is no run folder"));
}

TEST_F(Input, ALargeFileKeepsItsOrderAndTellsItsFirstError) {
  const Nodes nodes = healthy_nodes(1500);
  const std::string text = json_lines(nodes);
  const Fleet fleet = read(text);
  const Column& column = fleet.columns.at(*fleet.find_column("mem-bw/h2d_bw:3"));
  int node = 0;
  for (const auto& [name, figures] : nodes) {
    ASSERT_EQ(fleet.nodes.at(node).name, name);
    ASSERT_EQ(column.at(node++), figures.at(column.name));
  }
  EXPECT_THAT(error(text + "oops\n" + text + "again\n"), HasSubstr("r.jsonl:1501: is not valid JSON"));
}

TEST_F(Input, ALoneSummaryIsNamedAfterItsFolderAndTwoRunsKeepBoth) {
  box_.write("nodes/gpu7/results-summary.json", R"({"m/a_bw": 1})");
  const std::string path = box_.path("nodes/gpu7").string();
  const Fleet fleet = load_fleet(std::array{path, path});
  EXPECT_EQ(fleet.nodes.at(0).name, "gpu7");
  EXPECT_THAT(fleet.nodes.at(1).name, StartsWith("gpu7 ("));
  EXPECT_EQ(load_baseline(path).figures.at("m/a_bw").value, 1);
}

TEST_F(Input, ASuperBenchFolderGivesItsPlannedHostsSeriesAndGpus) {
  const Nodes nodes = healthy_nodes(5);
  box_.write("run/results-summary.jsonl", json_lines(nodes));
  box_.write("run/hostfile", "n0\nn1\nn2\nn3\nn4\nsilent\n");
  for (const auto& [name, figures] : nodes) {
    std::vector<double> steps;
    steps.reserve(100);
    for (int step = 0; step < 100; ++step) {
      steps.push_back(name == "n3" && step % 25 == 0 ? 570 : 190 + step % 3);
    }
    box_.write(
        fmt::format("run/nodes/{}/benchmarks/gpt_models/rank0/results.json", name),
        fmt::format(
            R"([{{"name": "gpt_models/pytorch-gpt2-large", "raw_data": {{"fp16_train_step_time": [[{}]]}}}}])",
            fmt::join(steps, ",")));
    box_.write(
        fmt::format("run/nodes/{}/sys_info.json", name),
        R"({"Accelerator": {"nvidia_info": {"gpu": [{"product_name": "X", "serial": "7"}, {"product_name": "X"}]}}})");
  }
  const Fleet fleet = load("run");
  EXPECT_EQ(fleet.nodes.front().hardware->gpus.at(0).serial, "7");
  const Judged result = judged(fleet);
  EXPECT_THAT(result.faults, ElementsAre(StartsWith("n3: stalls in training")));
  EXPECT_THAT(result.doubts, ElementsAre("silent: has no results."));
}

TEST_F(Input, OneIndentedObjectIsANodeOrABaselineUnderAnyName) {
  for (const char* text :
       {"{\n  \"m/a_bw\": 1.5\n}", "\xEF\xBB\xBF{ \t \r\n\t\"m/a_bw\": 1.5\r\n}\r\n\r\n"}) {
    EXPECT_EQ(read(text).nodes.at(0).name, "r");
    EXPECT_EQ(load_baseline(box_.path("r.jsonl")).figures.at("m/a_bw").value, 1.5);
  }
}

TEST_F(Input, ARankOfSuperBenchThatLeftNoResultIsNoPass) {
  box_.write("run/results-summary.jsonl", json_lines(healthy_nodes(3)));
  for (const char* text : {"", "[null]", R"([{"name": "mem-b)"}) {
    box_.write("run/nodes/n1/benchmarks/mem-bw/rank0/results.json", text);
    EXPECT_THAT(judged(load("run")).doubts,
                ElementsAre(AllOf(StartsWith("n1: "), HasSubstr("rank0/results.json"))))
        << text;
  }
}

TEST_F(Input, RanksThatSuperBenchShiftedGetTheirNumbersBack) {
  for (const int size : {1, 6}) {
    // GPU 1 failed, so GPUs 2 and 3 stand as 1 and 2; and GPU 3 is slow.
    Nodes nodes = healthy_nodes(size);
    nodes["n0"]["mem-bw/return_code:1"] = 32;
    nodes["n0"]["mem-bw/h2d_bw:2"] = 13;
    nodes["n0"].erase("mem-bw/h2d_bw:3");
    nodes["n0"].erase("mem-bw/d2h_bw:3");
    EXPECT_THAT(
        judged(read(json_lines(nodes))).faults,
        ElementsAre(StartsWith("n0 GPU 3: host copies at 50%"), StartsWith("n0 GPU 1: mem-bw failed")));
  }
}

}  // namespace
}  // namespace sb::test
