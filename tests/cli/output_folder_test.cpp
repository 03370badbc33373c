#include "core/json.hpp"
#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

using OutputFolder = LocalRun;

TEST_F(OutputFolder, HasSuperBenchsLayoutAndOurOwnRecords) {
  const Finished finished = run(R"(superbench:
  benchmarks:
    cpu-stream:small: {enable: yes, parameters: {array_size: 1M, duration: 0.02, run_count: 2}})");
  ASSERT_EQ(finished.exit_code, 0) << finished;

  const auto results =
      nlohmann::ordered_json::parse(box_.read(node_file("benchmarks/cpu-stream:small/rank0/results.json")))
          .at(0);
  std::vector<std::string> keys;
  for (const auto& member : results.items()) {
    keys.push_back(member.key());
  }
  keys.resize(9);
  EXPECT_THAT(keys, ElementsAre("name", "type", "run_count", "return_code", "start_time", "end_time",
                                "raw_data", "result", "reduce_op"));
  EXPECT_EQ(results["run_count"], 2);
  EXPECT_EQ(results["result"]["copy_throughput"][1], summary().at("cpu-stream:small/1/copy_throughput"));
  EXPECT_EQ(summary().at("cpu-stream:small/return_code"), 0);
  const auto& measurement = results["measurements"]["copy_throughput"][1];
  EXPECT_DOUBLE_EQ(measurement["bytes_per_second"].get<double>() / 1e6,
                   summary().at("cpu-stream:small/1/copy_throughput"));
  EXPECT_GT(measurement["bytes_processed"], 0);

  EXPECT_EQ(Json::parse(box_.read("out/results-summary.jsonl"))["node"], os::hostname());
  const Json record = Json::parse(box_.read("out/run.json"));
  EXPECT_EQ(record["format_version"], 1);
  EXPECT_EQ(record["plan"]["steps"][0]["name"], "cpu-stream:small");
  EXPECT_GT(Json::parse(box_.read("out/nodes.jsonl"))["hardware"]["cores"], 0);
}

TEST_F(OutputFolder, RawDataGoesToItsLogWhenAsked) {
  run("superbench: {benchmarks: {cpu-stream: {enable: yes, parameters: {array_size: 1M, duration: 0.01, "
      "log_raw_data: yes}}}}");
  EXPECT_THAT(box_.read(node_file("benchmarks/cpu-stream/rank0/rawdata.log")),
              HasSubstr("metric:copy_throughput\nrawdata:["));
  EXPECT_THAT(box_.read(node_file("benchmarks/cpu-stream/rank0/results.json")),
              HasSubstr(R"("raw_data": {})"));
}

TEST_F(OutputFolder, AReusedOneKeepsTheRunsApart) {
  box_.write("out/notes.txt", "mine");
  run(command_config({{"old", "parameters: {run: 'exit 3'}"}}));
  EXPECT_EQ(run(command_config({{"new", "parameters: {run: 'true'}"}})).exit_code, 0);

  EXPECT_EQ(summary(), (Metrics{{"command:new/return_code", 0}}));
  EXPECT_FALSE(box_.exists(node_file("benchmarks/command:old")));
  EXPECT_EQ(box_.read("out/notes.txt"), "mine");
  const Finished older = box_.run("sb diagnose out/previous-runs/*");
  EXPECT_EQ(older.exit_code, 1);
  EXPECT_THAT(older.out, HasSubstr("command:old"));
}

TEST_F(OutputFolder, SecretsReachTheCheckAndNoFile) {
  box_.write("config.yaml", R"(superbench:
  env: {HF_TOKEN: hunter2-a}
  benchmarks:
    command:
      enable: true
      modes: [{name: local, prefix: DB_PASSWORD=hunter2-b}]
      parameters: {run: 'echo $HF_TOKEN$DB_PASSWORD$API_KEY | tee seen; exit 1'})");
  const Finished finished =
      box_.run("export API_KEY=hunter2-c; sb run -c config.yaml --dry-run; " + std::string(run_line));

  EXPECT_EQ(box_.read("seen"), "hunter2-ahunter2-bhunter2-c\n");
  EXPECT_THAT(finished.out + finished.err, Not(HasSubstr("hunter2")));
  EXPECT_EQ(box_.run("grep -rl hunter2 out").out, "");
}

TEST_F(OutputFolder, ExecWritesOneRankStraightIntoItAndKeepsOlderResults) {
  box_.write(
      "config.yaml",
      command_config(
          {{"x",
            R"(modes: [{name: local, proc_num: 8}], parameters: {run: 'echo "{\"rank\": $PROC_RANK}"'})"}}));
  const Finished finished =
      box_.run("export PROC_RANK=3; for i in 1 2; do sb exec -c config.yaml --output-dir out; done");

  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(box_.run("ls out/benchmarks/command:x").out, "rank3\nrank3.bak1\n");
  EXPECT_EQ(Json::parse(box_.read("out/benchmarks/command:x/rank3/results.json"))[0]["result"]["rank"][0], 3);
}

}  // namespace
}  // namespace sb::test
