#include <csignal>

#include "core/codec.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

using Resuming = LocalRun;

TEST_F(Resuming, SecretsComeFromTheConfigAgainAndACutOffJournalLineIsDropped) {
  const std::string config =
      command_config(
          {{"first", "parameters: {run: 'echo first >>seen'}"},
           {"long", "parameters: {run: 'echo $MY_TOKEN >>seen; echo asleep; test -e go || sleep 600'}"}}) +
      "  env: {MY_TOKEN: hunter2}\n";
  box_.write("config.yaml", config);
  box_.start(run_line);
  ASSERT_TRUE(box_.wait_for_text(node_file("sb-bench.log"), "asleep"));
  box_.signal(SIGKILL);
  box_.finish();
  box_.run(R"(printf '{"host":0,"ty' >>out/journal.jsonl; touch go)");

  EXPECT_THAT(box_.run("sb run --resume out -c out/sb.config.yaml").err, HasSubstr("another config"));
  const Finished resumed = box_.run("sb run --resume out");
  EXPECT_EQ(resumed.exit_code, 0) << resumed;
  EXPECT_EQ(box_.read("seen"), "first\nhunter2\nhunter2\n");
  EXPECT_EQ(box_.run("grep -rl hunter2 out; ls out/nodes/*/benchmarks/command:first").out, "rank0\n");
}

TEST_F(Resuming, ASecretOnTheCommandLineMustBeGivenAgain) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  const std::string line = std::string(run_line) + " -C superbench.env.MY_TOKEN=hunter2";
  box_.run(line);
  EXPECT_THAT(box_.run("sb run --resume out").err, HasSubstr("held a secret"));
  EXPECT_EQ(box_.run(line + " --resume out").exit_code, 0);
  EXPECT_EQ(box_.run("grep -rl hunter2 out").out, "");
}

TEST_F(Resuming, ASecretForDockerIsNotStoredEither) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  ASSERT_EQ(
      box_.run(std::string(run_line) + " --no-docker -i sb --docker-args='--env=HF_TOKEN=hunter2'").exit_code,
      0);
  EXPECT_EQ(box_.run("grep -rl hunter2 out").out, "");
  EXPECT_THAT(box_.run("sb run --resume out").err, HasSubstr("give the command again"));
}

TEST_F(Resuming, AFullDiskGivesAClearErrorAndAJournalToGoOnFrom) {
  if (box_.run("unshare --mount true").exit_code != 0) {
    GTEST_SKIP() << "mounting a small disk needs root";
  }
  box_.write(
      "config.yaml",
      command_config(
          {{"first", "parameters: {run: 'echo >>first'}"},
           {"fill", "parameters: {run: 'test -e once || { touch once; cat /dev/zero >disk/big; }; true'}"},
           {"wide", "modes: [{name: local, proc_num: 40, parallel: no}], parameters: {run: 'true'}"}}));
  const Finished finished =
      box_.run(R"(mkdir disk; unshare --mount sh -c 'mount -t tmpfs -o size=1m tmpfs disk
      sb run -c config.yaml --output-dir disk/out 2>error; echo $? >code; cp disk/out/journal.jsonl .
      rm disk/big; sb run --resume disk/out')");

  EXPECT_EQ(box_.read("code"), "2\n");
  EXPECT_THAT(box_.read("error"),
              AllOf(HasSubstr("No space left on device"), HasSubstr("--resume 'disk/out'")));
  for (const std::string& line : split(trim(box_.read("journal.jsonl")), '\n')) {
    EXPECT_NO_THROW(decode<Envelope>(line));
  }
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(box_.read("first"), "\n");
}

using Budgets = LocalRun;

TEST_F(Budgets, HistoryPicksTheStepsAndAnOverrunIsNoFault) {
  box_.write("config.yaml",
             command_config({{"idle", "parameters: {run: 'echo idle >>order; test ! -e late || sleep 600'}"},
                             {"finds", "parameters: {run: 'echo finds >>order; test -e late'}"}}));
  ASSERT_EQ(box_.run("sb run -c config.yaml --output-dir earlier").exit_code, 1);
  const Finished finished =
      box_.run(R"(touch late; rm order; sb run -c config.yaml --output-dir out --budget 7s \
      --history earlier -C 'superbench.benchmarks.cpu-stream={enable: true, parameters: {duration: 100}}')");

  EXPECT_EQ(box_.read("order"), "finds\nidle\n");
  EXPECT_EQ(finished.exit_code, 2) << finished;
  EXPECT_THAT(finished.out, HasSubstr("was stopped at the end of the budget"));
}

TEST_F(Budgets, TimesHaveUnits) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  for (const auto& [text, seconds] : {std::pair{"90", 90}, {"1.5m", 90}, {"2h", 7200}}) {
    box_.run(std::string(run_line) + " --budget " + text);
    EXPECT_THAT(box_.read("out/run.json"), HasSubstr("\"budget_seconds\": " + std::to_string(seconds)));
  }
  for (const std::string text : {"s", "0", "-5s", "60ms", "1e99", "nan"}) {
    EXPECT_THAT(box_.run("sb check --timeout=" + text).err, HasSubstr("is not a time such as"));
  }
}

TEST_F(Budgets, WhatDoesNotFitIsLeftOutAndSaid) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}) +
                                "    cpu-stream: {enable: true, parameters: {duration: 100}}\n");
  const Finished finished = box_.run(std::string(run_line) + " --budget 1m");
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(finished.out, HasSubstr("cpu-stream was left out: it does not fit into the budget"));
}

using SecondMeasurements = LocalRun;

TEST_F(SecondMeasurements, ABorderlineFindingStandsOnlyIfItComesAgain) {
  box_.write("baseline.json", R"({"command:x/bw": 100})");
  box_.write("rules.yaml", R"(superbench: {rules: {slow:
      {function: variance, criteria: 'lambda x: x < -0.05', categories: Slow, metrics: ['command:x/bw']}}})");
  box_.write("config.yaml",
             command_config(
                 {{"x", R"(parameters: {run: 'echo "{\"bw\": $(head -1 values)}"; sed -i 1d values'})"}}));
  const auto verdict_on = [&](const std::string& values) {
    box_.write("values", values);
    return box_.run(std::string(run_line) + " -r rules.yaml -b baseline.json").exit_code;
  };
  EXPECT_EQ(verdict_on("92\n99\n"), 0);
  EXPECT_EQ(summary().at("command:x/bw"), 99);
  EXPECT_EQ(verdict_on("92\n93\n99\n"), 1);
  EXPECT_EQ(verdict_on("50\n99\n"), 1);
}

using Schedulers = LocalRun;

TEST_F(Schedulers, ARunNeedsNoPathHomeOrWritableDirectory) {
  box_.write("config.yaml",
             command_config({{"x", "parameters: {run: 'test $SB_NODE_NAME = pod-7 && ls /'}"}}));
  const Finished finished = box_.run(
      "here=$PWD; cd /proc; env -i TMPDIR=$here SB_NODE_NAME=pod-7 $(command -v sb) run -c $here/config.yaml "
      "&& ls $here/sb-*/nodes");
  EXPECT_THAT(finished.out, testing::EndsWith("\npod-7\n")) << finished;
}

TEST_F(Schedulers, TheProblemDetectorsPluginGivesTheVerdictAndOneShortLine) {
  const auto plugin_on = [&](const std::string& check) {
    box_.write("config.yaml", command_config({{"x", "parameters: {run: '" + check + "'}"}}));
    return box_.run("NODE_NAME=gpu-1 " +
                    shell_quoted(SB_SOURCE_DIR "/examples/kubernetes/node-problem-detector.sh") +
                    " run -c $PWD/config.yaml");
  };
  const Finished faulty = plugin_on("seq -s, 100; exit 3");
  EXPECT_EQ(faulty.exit_code, 1);
  EXPECT_THAT(faulty.out, AllOf(testing::StartsWith("command:x exited with status 3"), testing::SizeIs(81)));
  EXPECT_THAT(plugin_on("test $SB_NODE_NAME = gpu-1").out, testing::StartsWith("Verdict: healthy"));
  EXPECT_EQ(plugin_on("exit 127").exit_code, 2);
  EXPECT_THAT(plugin_on(" ").out, testing::StartsWith("sb: "));
}

}  // namespace
}  // namespace sb::test
