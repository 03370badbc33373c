#include <csignal>

#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

class Supervision : public LocalRun {
 protected:
  /// Runs an entry that goes wrong, and checks that the run goes on after it.
  Finished run_then_go_on(const std::string& keys) {
    const Finished finished = run(command_config({{"bad", keys}, {"next", "parameters: {run: 'true'}"}}));
    EXPECT_EQ(summary().at("command:next/return_code"), 0) << finished;
    return finished;
  }

  /// Runs a worker's stand-in: a prefix that never starts the real one.
  Finished run_with_worker(const std::string& script) {
    box_.write("worker.sh", script);
    return run_then_go_on("modes: [{name: local, prefix: sh worker.sh}], parameters: {run: 'true'}");
  }
};

TEST_F(Supervision, AFailureIsHeldAgainstItsOwnRank) {
  const Finished finished = run_then_go_on(R"(modes: [{name: local, proc_num: 3}], parameters:
      {run: 'test $PROC_RANK = 1 && exit 7; echo "{\"bw\": 1$PROC_RANK}"'})");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_EQ(summary(), (Metrics{{"command:bad/return_code:0", 0},
                                {"command:bad/return_code:1", 7},
                                {"command:bad/return_code:2", 0},
                                {"command:bad/bw:0", 10},
                                {"command:bad/bw:2", 12},
                                {"command:next/return_code", 0}}));
}

TEST_F(Supervision, AHangThatIgnoresSigtermIsKilledWithItsChildren) {
  const Finished finished = run_then_go_on(R"(timeout: 1, parameters:
      {run: 'trap "" TERM; setsid sleep 600 & echo $! >child; echo $$ >shell; sleep 600'})");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_EQ(summary().at("command:bad/return_code"), 124);
  EXPECT_FALSE(is_running(box_.read("child")));
  EXPECT_FALSE(is_running(box_.read("shell")));
}

TEST_F(Supervision, ChildrenOfACheckThatPassedAreGoneBeforeTheNextStep) {
  const Finished finished =
      run(command_config({{"leaves", "parameters: {run: 'setsid sleep 600 & echo $! >child'}"},
                          {"looks", "parameters: {run: '! kill -0 $(cat child)'}"}}));
  EXPECT_EQ(finished.exit_code, 0) << finished;
}

TEST_F(Supervision, AWorkerThatCrashesIsReplaced) {
  const Finished finished = run_then_go_on("parameters: {run: 'kill -ABRT $(ps -o ppid= $PPID); sleep 600'}");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, HasSubstr("SIGABRT"));
  EXPECT_EQ(summary().at("command:bad/return_code"), 134);
}

TEST_F(Supervision, GarbageFromAWorkerIsAFault) {
  const Finished finished = run_with_worker("printf 'x\\377\\n' >&3; sleep 600");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_EQ(summary().at("command:bad/return_code"), 33);
}

TEST_F(Supervision, AWorkerThatCannotStartIsNoFault) {
  const Finished finished = run_with_worker("echo 'libcublasLt.so.13: not found'; exit 127");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("libcublasLt.so.13: not found"));
}

TEST_F(Supervision, CutOffJsonIsGarbage) {
  EXPECT_EQ(run_then_go_on(R"(parameters: {run: 'echo ''{"bw": 1'''})").exit_code, 1);
  EXPECT_EQ(summary().at("command:bad/return_code"), 33);
}

TEST_F(Supervision, AFloodOfBinaryOutputIsCutShortInTheLog) {
  run_then_go_on("parameters: {run: 'head -c 20000000 /dev/urandom; echo; echo done'}");
  EXPECT_EQ(summary().at("command:bad/return_code"), 0);
  EXPECT_THAT(box_.read(node_file("sb-bench.log")), testing::EndsWith("[output past 16 MiB is dropped]\n"));
}

TEST_F(Supervision, AMissingProgramIsNoFault) {
  EXPECT_EQ(run_then_go_on("parameters: {run: ./no-such-check}").exit_code, 2);
  EXPECT_EQ(summary().at("command:bad/return_code"), 127);
}

TEST_F(Supervision, AFailedRankEndsItsGroupAndTheOthersAreNotBlamed) {
  run_then_go_on(
      "modes: [{name: mpi, proc_num: 2}], parameters: {run: 'test $RANK = 1 && exit 5; sleep 600'}");
  EXPECT_EQ(summary().at("command:bad/return_code:1"), 5);
  EXPECT_THAT(box_.read(node_file("benchmarks/command:bad/rank0/results.json")),
              HasSubstr(R"("outcome": "abandoned")"));
}

TEST_F(Supervision, RanksRunTogetherOrInTurnAsAsked) {
  const Finished finished = run(command_config(
      {{"together", R"(timeout: 30, modes: [{name: local, proc_num: 2, parallel: yes}], parameters:
          {run: 'touch here$PROC_RANK; until test -e here0 -a -e here1; do sleep 0.01; done'})"},
       {"in-turn",
        "modes: [{name: local, proc_num: 3, parallel: no}], parameters: {run: 'mkdir lock && sleep 0.1 && "
        "rmdir lock'}"}}));
  EXPECT_EQ(finished.exit_code, 0) << finished;
}

TEST_F(Supervision, AWorkerIsReusedUntilItsEnvironmentChanges) {
  const std::string note_worker = "parameters: {run: 'ps -o ppid= $PPID >>workers'}";
  run(command_config({{"a", note_worker},
                      {"b", note_worker},
                      {"c", "modes: [{name: local, env: {X: 1}}], " + note_worker}}));
  EXPECT_EQ(box_.run("uniq -c workers | awk '{print $1}'").out, "2\n1\n");
}

TEST_F(Supervision, InAGroupEachRankGetsItsOwnWorkerAgain) {
  // They end in reverse order.
  const std::string note_worker = R"(modes: [{name: mpi, proc_num: 3}], parameters:
      {run: 'sleep 0.$((2 - LOCAL_RANK)); echo $LOCAL_RANK $(ps -o ppid= $PPID) >>workers'})";
  run(command_config({{"a", note_worker}, {"b", note_worker}}));
  EXPECT_EQ(box_.run("sort workers | uniq -c | awk '{print $1}'").out, "2\n2\n2\n");
}

class Stopping : public LocalRun {
 protected:
  void SetUp() override {
    box_.write(
        "config.yaml",
        command_config({{"first", R"(parameters: {run: 'echo ''{"bw": 3}'''})"},
                        {"long", "parameters: {run: 'setsid sleep 600 & echo $! >child; echo asleep; wait'}"},
                        {"last", "parameters: {run: 'true'}"}}));
    box_.start(run_line);
    ASSERT_TRUE(box_.wait_for_text(node_file("sb-bench.log"), "asleep"))
        << "the log is written as things happen";
  }
};

TEST_F(Stopping, CtrlCLeavesValidResultsAndNoProcess) {
  box_.signal(SIGINT);
  EXPECT_EQ(box_.finish().exit_code, 2);
  EXPECT_EQ(summary(), (Metrics{{"command:first/return_code", 0},
                                {"command:first/bw", 3},
                                {"command:long/return_code", 130},
                                {"command:last/return_code", 130}}));
  EXPECT_FALSE(is_running(box_.read("child")));
  EXPECT_EQ(box_.run("sb diagnose out").exit_code, 2);
}

TEST_F(Stopping, AKilledRunKeepsFinishedWorkAndNeverPasses) {
  box_.signal(SIGKILL);
  box_.finish();
  EXPECT_THAT(box_.read("out/journal.jsonl"), HasSubstr(R"("metric":"bw")"));
  EXPECT_TRUE(box_.exists(node_file("benchmarks/command:first/rank0/results.json")));
  EXPECT_EQ(box_.run("sb diagnose out").exit_code, 2);
}

TEST_F(Stopping, ASecondRunIntoTheSameFolderIsRefused) {
  const Finished second = Sandbox().run("cd " + box_.path().string() + "; " + run_line);
  EXPECT_EQ(second.exit_code, 2);
  EXPECT_THAT(second.err, HasSubstr("another sb run"));
}

}  // namespace
}  // namespace sb::test
