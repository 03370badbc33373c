#include "config/config.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

/// The entries start on line 3.
Config config_of(const std::string& entries, const std::vector<std::string>& overrides = {}) {
  return read_config(yaml::parse("superbench:\n  benchmarks:\n    " + entries, "c.yaml"), overrides);
}

std::string error_in(const std::string& entries, const std::vector<std::string>& overrides = {}) {
  return input_error_of([&] { config_of(entries, overrides); });
}

std::vector<std::string> names_of(const Config& config) {
  std::vector<std::string> names;
  std::ranges::transform(config.plan.steps, std::back_inserter(names), &Step::name);
  return names;
}

TEST(Config, AnEnableListOverridesEntriesAndKeepsTheFilesOrder) {
  const std::string entries = "{cpu-stream:a: {enable: yes}, cpu-stream:b: {enable: no}, cpu-stream:c: }";
  EXPECT_THAT(names_of(config_of(entries)), ElementsAre("cpu-stream:a"));
  EXPECT_THAT(names_of(config_of(entries, {"superbench.enable=['cpu-stream:c', 'cpu-stream:b']"})),
              ElementsAre("cpu-stream:b", "cpu-stream:c"));
  EXPECT_THAT(error_in(entries, {"superbench.enable=cpu-stream:aa"}),
              HasSubstr("the nearest is 'cpu-stream:a'"));
}

TEST(Config, OnlyGpcnetGetsTheTransportThatMcaNames) {
  const std::string entry = ": {enable: true, modes: [{name: mpi, mca: {pml: ucx, plm_rsh_args: -q}}]}";
  EXPECT_EQ(config_of("gpcnet-network-test" + entry).plan.steps.at(0).env,
            (Assignments{{"OMPI_MCA_pml", "ucx"}}));
  EXPECT_EQ(config_of("nccl-bw" + entry).plan.steps.at(0).env, Assignments{});
}

TEST(Config, ALocalTcpConnectivityTriesTheRunsHostsUnlessItHasAList) {
  const auto grouping_with = [](const std::string& parameters) {
    return config_of("tcp-connectivity: {enable: true, modes: [{name: local}], parameters: " + parameters +
                     "}")
        .plan.steps.at(0)
        .grouping;
  };
  EXPECT_EQ(grouping_with("{port: 22}"), Grouping::AcrossHosts);
  EXPECT_EQ(grouping_with("{hostfile: hosts}"), Grouping::None);
}

TEST(Config, ModesBecomeSteps) {
  const std::vector<Step> steps = config_of(R"(cpu-stream: {enable: true, timeout: 5, modes: [
      {name: local, proc_num: 4, parallel: no, env: {A: 1, B: null}},
      {name: torch.distributed, node_num: 1},
      {name: mpi, proc_num: 2, mca: {pml: ob1}},
      {name: mpi, proc_num: 1, node_num: 4}]})",
                                            {"superbench.env.G=x"})
                                      .plan.steps;
  ASSERT_EQ(steps.size(), 4);
  EXPECT_FALSE(steps[0].parallel);
  EXPECT_EQ(steps[0].timeout_seconds, 5);
  EXPECT_EQ(steps[0].env, (Assignments{{"G", "x"}, {"A", "1"}}));
  EXPECT_EQ(steps[1].grouping, Grouping::WithinHost);
  EXPECT_EQ(steps[1].ranks_per_host, 8);
  EXPECT_EQ(steps[2].grouping, Grouping::AcrossHosts);
  EXPECT_EQ(steps[2].first_rank, 12);
  EXPECT_EQ(steps[3].pattern.value().batch, 4);
}

TEST(Config, ParametersAreSplitAsAShellWould) {
  const Step step =
      config_of("cpu-stream: {enable: true, parameters: {cores: [0, '2 4'], cpu_arch: Zen3, numa: null}}")
          .plan.steps.at(0);
  EXPECT_EQ(step.arguments, (GivenArguments{{"cores", {"0", "2", "4"}}, {"cpu_arch", {"zen3"}}}));
}

TEST(Config, AModelGroupHasAStepForEachModel) {
  const Config config =
      config_of("moe_models: {enable: true, frameworks: [pytorch], models: [mixtral-8x7b, mixtral-8x22b]}");
  EXPECT_THAT(names_of(config),
              ElementsAre("moe_models/pytorch-mixtral-8x7b", "moe_models/pytorch-mixtral-8x22b"));
  EXPECT_NE(config.plan.steps[0].unavailable, "");
}

TEST(Config, MistakesGiveTheLineAndTheNearestName) {
  const std::string on = "cpu-stream:\n      enable: true\n      ";
  EXPECT_EQ(error_in("cpu-straem: {enable: true}"),
            "c.yaml:3: unknown benchmark 'cpu-straem'; the nearest is 'cpu-stream'");
  EXPECT_THAT(error_in("cpu\u2011stream: {enable: true}"),
              HasSubstr("which is not all ASCII; the nearest is 'cpu-stream'"));
  EXPECT_EQ(error_in("cpu-stream: {enabel: true}"),
            "c.yaml:3: unknown key 'enabel'; the nearest is 'enable'");
  EXPECT_EQ(error_in(on + "parameters: {core: 1}"),
            "c.yaml:5: unknown cpu-stream parameter 'core'; the nearest is 'cores'");
  EXPECT_EQ(error_in(on + "parameters: {run_count: 0}"), "c.yaml:5: run_count: 0 is below the minimum of 1");
  EXPECT_EQ(error_in(on + "timeout: soon"), "c.yaml:5: timeout: 'soon' is not a number");
  EXPECT_THAT(error_in(on + "modes: [{name: locl}]"),
              HasSubstr("c.yaml:5: name: unknown mode 'locl'; the nearest is 'local'"));
  EXPECT_THAT(error_in(on + "modes: [{name: local, prefix: 'X={proc_rnk}'}]"),
              HasSubstr("the nearest is 'proc_rank'"));
  EXPECT_THAT(error_in(on + "modes: [{name: local, proc_num: {NUM_GPU}}]"),
              HasSubstr("proc_num: {NUM_GPU} is a template's placeholder"));
  EXPECT_THAT(error_in(on + "modes: [{name: local, pattern: {type: pair-wise}}]"),
              HasSubstr("needs mode 'mpi'"));
  EXPECT_THAT(error_in("command: {enable: true}"), HasSubstr("'run' is required"));
  EXPECT_THAT(error_in("command:../x: {enable: true}"), HasSubstr("names a folder"));
  EXPECT_THAT(error_in("cpu-stream: {}"), HasSubstr("none is switched on"));
  EXPECT_THAT(error_in(on, {"superbench.benchmarks.cpu-stream.timeot=1"}),
              HasSubstr("-C superbench.benchmarks.cpu-stream.timeot: unknown key"));
}

TEST(Config, AMistakeInAnEntryThatIsOffOnlyWarns) {
  EXPECT_THAT(config_of("{cpu-stream: {enable: true}, old-thing: {enable: false}}").warnings,
              ElementsAre(HasSubstr("unknown benchmark 'old-thing'")));
}

TEST(Config, AnEmptyEnableSwitchesNothingOffUnnoticed) {
  const std::string entries = "{cpu-stream: {enable: 1}, mem-bw: {enable: }}";
  EXPECT_EQ(error_in(entries), "c.yaml:3: enable: is empty for 'mem-bw'; write true or false");
  EXPECT_THAT(names_of(config_of(entries, {"superbench.enable=mem-bw"})), ElementsAre("mem-bw"));
  EXPECT_THAT(names_of(config_of(entries, {"superbench.enable=", "superbench.benchmarks.mem-bw.enable=0"})),
              ElementsAre("cpu-stream"));
}

TEST(Config, WhatAnOverrideSwitchesOnInASuiteIsNeverLeftOut) {
  const auto required_under = [](const std::string& assignment) {
    Config config = read_built_in_suite("quick", {&assignment, 1});
    std::erase_if(config.plan.steps, [](const Step& step) { return step.optional; });
    return names_of(config);
  };
  EXPECT_THAT(required_under("superbench.enable=mem-bw"), ElementsAre("mem-bw"));
  EXPECT_THAT(required_under("superbench={enable: [mem-bw]}"), ElementsAre("mem-bw"));
  EXPECT_THAT(required_under("superbench.benchmarks.mem-bw.enable=true"), ElementsAre("mem-bw"));
  EXPECT_THAT(required_under("superbench.benchmarks.gpu-burn={enable: true}"), ElementsAre("gpu-burn"));
  EXPECT_THAT(required_under("superbench.benchmarks.mem-bw.timeout=9"), IsEmpty());
  EXPECT_THAT(required_under("superbench.enable="), IsEmpty());
}

TEST(Config, AnOverrideThatMissesIsPointedOut) {
  const auto warnings_on = [](const std::string& assignment) {
    return config_of("cpu-stream:a: {enable: true, timeout: 1}", {assignment}).warnings;
  };
  EXPECT_THAT(warnings_on("superbench.benchmarks.*.timeout=3"), IsEmpty());
  EXPECT_THAT(warnings_on("superbench.benchmarks.*.timeot=3"),
              ElementsAre(HasSubstr("nothing in the config has")));
  EXPECT_THAT(warnings_on("superbench.benchmarks.cpu-stream.timeout=3"),
              ElementsAre(HasSubstr("a new entry 'cpu-stream', which is switched off")));
}

TEST(Config, AnchorsMayStandUnderAKeyOfTheirOwn) {
  const std::string rest = "\nsuperbench: {benchmarks: {cpu-stream: {enable: true, timeout: *t}}}";
  EXPECT_EQ(
      read_config(yaml::parse("x-common: {limit: &t 7}" + rest, "c.yaml")).plan.steps.at(0).timeout_seconds,
      7);
  EXPECT_THAT(input_error_of([&] { read_config(yaml::parse("version: &t 7\nenable: *t" + rest, "c.yaml")); }),
              HasSubstr("c.yaml:2: unknown key 'enable'"));
}

TEST(Config, AParameterThatIsFalseIsLeftOut) {
  EXPECT_EQ(config_of("command: {enable: true, parameters: {run: false, numa: false, log_raw_data: no}}")
                .plan.steps.at(0)
                .arguments,
            (GivenArguments{{"run", {"false"}}, {"log_raw_data", {"false"}}}));
}

TEST(Config, NoFigureGoesUnderAFrameworkThatDidNotGiveIt) {
  const std::vector<Step> steps = config_of("matmul: {enable: true, frameworks: onnxruntime}").plan.steps;
  EXPECT_EQ(steps.at(0).unavailable, "sb does not run onnxruntime");
}

TEST(Config, APrefixIsTriedWithItsOwnRanksAndAnyHostsVariables) {
  const auto error_with = [](const std::string& prefix) {
    return error_in("cpu-stream: {enable: true, modes: [{name: local, proc_num: 8, prefix: '" + prefix +
                    "'}]}");
  };
  EXPECT_EQ(error_with("numactl -N $(({proc_rank}/({proc_num}/2)))"), "(accepted)");
  EXPECT_EQ(error_with("THREADS=$((96/GPUS)) numactl -N $NODE"), "(accepted)");
  EXPECT_THAT(error_with("A=$((1/(7-{proc_rank})))"), HasSubstr("division by zero"));
  EXPECT_THAT(error_with("A={proc_rank:02d}"), HasSubstr("unknown placeholder"));
  EXPECT_THAT(error_with("A=$((1?2)) TOKEN=hunter2"),
              AllOf(HasSubstr("before '?'"), Not(HasSubstr("hunter2"))));
}

TEST(Config, PublishedOnesAreReadWithoutAWarning) {
  const std::filesystem::path data = SB_SOURCE_DIR "/../shared/data";
  if (!std::filesystem::exists(data)) {
    GTEST_SKIP() << "needs " << data;
  }
  for (const char* name :
       {"superbench-results/ndv4/config.yaml", "superbench-results/ndv4-quickscan/config.yaml",
        "virtualclient/1xM60.yaml", "virtualclient/8xA100.yaml", "virtualclient/8xH100.yaml"}) {
    const Config config = read_config(yaml::load(data / name));
    EXPECT_THAT(config.warnings, IsEmpty()) << name;
    EXPECT_THAT(config.plan.steps, testing::Each(testing::Field(&Step::unavailable, ""))) << name;
  }
}

}  // namespace
}  // namespace sb::test
