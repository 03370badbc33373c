#include "os/files.hpp"
#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

using Commands = LocalRun;

TEST_F(Commands, BadUsageIsNeverTakenForAFaultyNode) {
  for (const char* line :
       {"sb", "sb rnu", "sb run --bogus", "sb run extra", "sb run -c missing.yaml", "sb run -l ,",
        "sb run --host-list=-oProxyCommand", "sb run --control-network '$(id)'", "sb run --budget 1s",
        "sb run --resume .", "sb run --level deep", "sb deploy --private-key missing", "sb deploy -i=-v",
        "sb run --docker-args=-t", "sb deploy -i x --docker-username me",
        "sb deploy -i x --docker-username me --docker-password-stdin", "sb benchmark",
        "sb benchmark list -n '('"}) {
    const Finished finished = box_.run(line);
    EXPECT_EQ(finished.exit_code, 2) << line;
    EXPECT_EQ(finished.out, "") << line;
    EXPECT_NE(finished.err, "") << line;
  }
  EXPECT_THAT(box_.run("sb run --dryrun").err, HasSubstr("the nearest is '--dry-run'"));
  EXPECT_THAT(box_.run("sb version -o json").err, Not(HasSubstr("''")));
  EXPECT_THAT(box_.run("sb diagnos").err, HasSubstr("the nearest is 'diagnose'"));
}

TEST_F(Commands, ABadConfigStartsNothing) {
  const Finished finished =
      run(command_config({{"ok", "parameters: {run: 'touch ran'}"}, {"bad", "parameters: {rnu: x}"}}));
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_EQ(finished.err, "sb: config.yaml:4: unknown command parameter 'rnu'; the nearest is 'run'\n");
  EXPECT_FALSE(box_.exists("ran"));
  EXPECT_FALSE(box_.exists("out"));
}

TEST_F(Commands, ADryRunPrintsThePlanAndWritesNothing) {
  box_.write("config.yaml",
             command_config({{"x", "modes: [{name: local, proc_num: 4}], parameters: {run: 'touch ran'}"}}));
  const Finished finished = box_.run("sb run -c config.yaml -l far,away --dry-run && ls");
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("1 step on 2 hosts: far, away"), HasSubstr("command:x  4 a host"),
                                  testing::EndsWith("\nconfig.yaml\n")));
}

TEST_F(Commands, WhatWasAskedForAndCannotRunIsNotHealthy) {
  const Finished finished =
      run(command_config({{"ok", "parameters: {run: 'true'}"}}) + "    ort-inference: {enable: true}\n");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("ort-inference"));
  EXPECT_EQ(summary(), (Metrics{{"command:ok/return_code", 0}, {"ort-inference/return_code", 31}}));
}

TEST_F(Commands, AGpuBenchmarkWithoutAGpuIsNotHealthy) {
  for (const std::string command : {"run", "exec"}) {
    const Finished finished =
        box_.run("CUDA_VISIBLE_DEVICES= sb " + command + " --level standard -C superbench.enable=gemm-flops");
    EXPECT_EQ(finished.exit_code, 2) << finished;
    EXPECT_THAT(finished.out, HasSubstr("no GPU was found"));
  }
}

TEST_F(Commands, ExecGivesAFailureAsItsExitCode) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'false'}"}}));
  EXPECT_EQ(box_.run("sb exec -c config.yaml").exit_code, 1);
}

TEST_F(Commands, RunningNothingIsNotHealthy) {
  EXPECT_EQ(box_.run("sb run -C superbench.enable=none").exit_code, 2);
}

TEST_F(Commands, WithoutAConfigThisMachineGetsTheQuickSuite) {
  const Finished finished = box_.run("exec env -i $(command -v sb) run --output-dir out");
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_GT(summary().at("cpu-stream/triad_throughput"), 0);
}

TEST_F(Commands, APipeOrLinkThatIsNamedForOutputIsWrittenToAndStays) {
  const Finished finished = box_.run(R"(mkfifo pipe; ln -s file link; cat pipe >through &
      sb bench command -a run=true --csv pipe --json link && test -p pipe && test -L link && wait && test -s through -a -s file)");
  EXPECT_EQ(finished.exit_code, 0) << finished;
}

TEST_F(Commands, MixedLineEndsHideNoHost) {
  box_.write("hosts", "a\r\n# a comment\rb\nc\r\r\nd\r");
  EXPECT_THAT(box_.run("sb run -f hosts --dry-run").out, HasSubstr("4 hosts: a, b, c, d"));
}

TEST_F(Commands, BenchmarksAreListedByPattern) {
  EXPECT_THAT(box_.run("sb benchmark list -n cpu-s").out,
              AllOf(HasSubstr("cpu-stream"), Not(HasSubstr("command"))));
  EXPECT_THAT(box_.run("sb benchmark list-parameters -n cpu-stream").out, HasSubstr("numa_mem_nodes"));
  EXPECT_EQ(box_.run("sb benchmark list -n stream").exit_code, 2);
}

TEST_F(Commands, TheReferencePageIsUpToDate) {
  EXPECT_EQ(box_.run("sb benchmark reference").out,
            os::read_file(SB_SOURCE_DIR "/docs/benchmarks.md", 1 << 20))
      << "run `make docs`";
}

TEST_F(Commands, OnlyATerminalGetsTheLiveBar) {
  EXPECT_THAT(run(command_config({{"x", "parameters: {run: 'sleep 0.3'}"}})).err,
              AllOf(HasSubstr("step 1 of 1: command:x\n"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(box_.run("TERM=xterm script -qec 'sb run -c config.yaml' /dev/null").out,
              HasSubstr("command:x, 1 rank at work\x1b[K"));
}

}  // namespace
}  // namespace sb::test
