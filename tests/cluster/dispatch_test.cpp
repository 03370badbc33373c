// Runs under with_hosts.sh, which provides node1 to node4.

#include <fmt/core.h>

#include <csignal>

#include "core/text.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

class Dispatch : public testing::Test {
 protected:
  static constexpr const char* run_line =
      "exec sb run -l node1,node2,node3,node4 -c config.yaml --output-dir out";

  Metrics summary(int node) const {
    return box_.metrics(fmt::format("out/nodes/node{}/results-summary.json", node));
  }

  void TearDown() override {
    EXPECT_TRUE(eventually(
        [&] { return box_.run("pgrep -x 'sb-agent|sb-worker|orted|mpirun|sleep' -r D,R,S,T").out.empty(); }));
  }

  Sandbox box_;
};

TEST_F(Dispatch, EveryHostMeasuresItselfWithoutASharedFileSystem) {
  box_.write("config.yaml",
             command_config({{"who", R"(parameters: {run: 'test ! -e )" + box_.path("config.yaml").string() +
                                         R"( && echo "{\"number\": $(hostname | tr -d a-z)}"'})"}}) +
                 "    cpu-stream: {enable: true, parameters: {array_size: 1M, duration: 0.01}}\n");
  const Finished run = box_.run(run_line);

  for (int node = 1; node <= 4; ++node) {
    EXPECT_EQ(summary(node).at("command:who/number"), node) << run;
    EXPECT_GT(summary(node).at("cpu-stream/triad_throughput"), 0);
    EXPECT_EQ(summary(node).at("cpu-stream/return_code"), 0);
    EXPECT_TRUE(box_.exists(fmt::format("out/nodes/node{}/benchmarks/cpu-stream/rank0/results.json", node)));
  }
  EXPECT_EQ(split(trim(box_.read("out/results-summary.jsonl")), '\n').size(), 4);
}

TEST_F(Dispatch, RanksAreNumberedAcrossHosts) {
  box_.write("config.yaml", command_config({{"ranks", R"(modes: [{name: mpi, proc_num: 2, node_num: all}],
      parameters: {run: 'test $MASTER_ADDR = node1 && echo "{\"rank\": $RANK, \"of\": $WORLD_SIZE}"'})"}}));
  const Finished run = box_.run(run_line);

  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(summary(1).at("command:ranks/rank:0"), 0);
  EXPECT_EQ(summary(3).at("command:ranks/rank:1"), 5);
  EXPECT_EQ(summary(4).at("command:ranks/of:0"), 8);
}

TEST_F(Dispatch, ACrashAndAHangAreHeldAgainstTheirOwnHosts) {
  box_.write("config.yaml", command_config({{"bad", R"(timeout: 3, parameters:
                {run: 'case $(hostname) in node2) kill -SEGV $$;; node3) trap "" TERM; sleep 600;; esac'})"},
                                            {"next", "parameters: {run: 'true'}"}}));
  const Finished run = box_.run(run_line);

  EXPECT_EQ(run.exit_code, 1) << run;
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("node2"), HasSubstr("SIGSEGV"), HasSubstr("node3"), HasSubstr("timeout")));
  const std::array codes = {0, 139, 124, 0};
  for (int node = 1; node <= 4; ++node) {
    EXPECT_EQ(summary(node).at("command:bad/return_code"), codes.at(node - 1));
    EXPECT_EQ(summary(node).at("command:next/return_code"), 0);
  }
}

TEST_F(Dispatch, CtrlCKeepsFinishedResults) {
  box_.write("config.yaml", command_config({{"first", "parameters: {run: 'true'}"},
                                            {"long", "parameters: {run: 'echo asleep; sleep 600'}"}}));
  box_.start(run_line);
  for (int node = 1; node <= 4; ++node) {
    ASSERT_TRUE(box_.wait_for_text(fmt::format("out/nodes/node{}/sb-bench.log", node), "asleep"));
  }
  box_.signal(SIGINT);
  const Finished run = box_.finish();

  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_EQ(summary(4), (Metrics{{"command:first/return_code", 0}, {"command:long/return_code", 130}}));
}

}  // namespace
}  // namespace sb::test
