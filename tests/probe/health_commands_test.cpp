// The real programs, on the fake NVML.

#include "core/json.hpp"
#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

class OnFakeGpus : public LocalRun {
 protected:
  std::string with_state(const std::string& state, const std::string& line) {
    box_.write("state", state);
    return "export LD_LIBRARY_PATH=" SB_FAKE_NVML_DIR
           " FAKE_NVML_FILE=$PWD/state FAKE_NVML_LOG=$PWD/clocks; unset CUDA_VISIBLE_DEVICES; " +
           line;
  }

  Finished run_with(const std::string& state, const std::string& line) {
    return box_.run(with_state(state, line));
  }
};

TEST_F(OnFakeGpus, CheckGivesThreeVerdictsInAShortFirstLine) {
  struct Row {
    const char* state;
    int exit_code;
    const char* start;
  };
  for (const auto& [state, exit_code, start] :
       {Row{"", 0, "healthy: 8 GPUs"},
        Row{"width:3=8 remap_pending:6=1", 1, "faulty: GPU 3: the PCIe link runs at x8, not x16 (+1)"},
        Row{"throttle=232", 1, "faulty: GPU 0: it is throttled"}, Row{"no_driver=1", 2, "could not tell: "},
        Row{"hang=600", 2, "could not tell: the GPU driver gave no answer"}}) {
    const Finished finished =
        run_with(state, std::string("sb check --timeout ") + (*state == 'h' ? "0.3" : "60"));
    EXPECT_EQ(finished.exit_code, exit_code) << finished;
    EXPECT_THAT(finished.out, testing::StartsWith(start));
    EXPECT_LT(finished.out.find('\n'), 80);
  }
}

TEST_F(OnFakeGpus, ARunTakesReadingsBeforeAndAfter) {
  box_.write("config.yaml",
             command_config({{"x", "parameters: {run: 'echo width:1=8 replays:5=9000 >state'}"}}));
  const Finished finished = run_with("width:1=8", run_line);
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("GPU 5 (0000:15:00.0, serial 1005)"),
                                  HasSubstr("9000 replays during the run")));
  EXPECT_EQ(finished.out.find("runs at x8"), finished.out.rfind("runs at x8")) << "said once";
}

TEST_F(OnFakeGpus, TheMonitorSamplesEveryBenchmark) {
  box_.write(
      "config.yaml",
      command_config({{"hot", "parameters: {run: 'echo temperature:2=77 corrected:2=1 >state'}"},
                      {"cool", "parameters: {run: 'echo corrected:2=4 power_limit:2=500000 >state'}"}}) +
          "  monitor: {enable: true, sample_duration: 60}\n");
  run_with("", run_line);
  const Json sample = Json::parse(box_.read(node_file("benchmarks/command:hot/rank0/monitor.jsonl")));
  EXPECT_EQ(sample["gpu_power:7"], 123);
  EXPECT_TRUE(sample["time"].is_string() && sample.contains("cpu_usage") && sample.contains("lo_receive_bw"));
  EXPECT_EQ(summary().at("monitor/gpu_temperature:2"), 77);
  EXPECT_EQ(summary().at("monitor/gpu_power_limit:2"), 500);
  EXPECT_EQ(summary().at("monitor/gpu_corrected_ecc:2"), 4);
  EXPECT_EQ(summary().at("monitor/gpu_remap_correctable_error:2"), 0);
}

TEST_F(OnFakeGpus, SystemInfoHasSuperBenchsKeys) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  ASSERT_EQ(run_with("gpus=2", "sb node info --output-dir info && " + std::string(run_line) + " --get-info")
                .exit_code,
            0);
  for (const std::string& file : {std::string("info/sys_info.json"), node_file("sys_info.json")}) {
    const Json info = Json::parse(box_.read(file));
    EXPECT_EQ(info.size(), 7);
    EXPECT_EQ(info["Accelerator"]["gpu_count"], 2);
    EXPECT_EQ(info["Accelerator"]["nvidia_info"]["gpu"][1]["serial"], "1001");
    EXPECT_THAT(info["System"]["uname"].get<std::string>(), HasSubstr("Linux"));
  }
}

TEST_F(OnFakeGpus, ANodeWhoseVersionsDifferFromItsFleetsIsReported) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  const Finished finished = run_with("", R"(for node in a b c d; do
      case $node in b) echo driver=570;; d) echo vbios:3=95;; esac >state
      sb run -c config.yaml --node-name $node --output-dir $node >/dev/null; done; sb diagnose a b c d)");
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("GPU driver is 570, and 580 on"), HasSubstr("VBIOS is 95 and 96, and 96 on")))
      << finished;
}

TEST_F(OnFakeGpus, LockedClocksAreLetGoEvenIfSbIsKilled) {
  const std::string locked_then_reset = "2 locked at 1500\n2 reset\n";
  run_with("", "sb bench command -a run=true --devices 2 --lock-clocks 1500");
  EXPECT_EQ(box_.read("clocks"), locked_then_reset);

  std::filesystem::remove(box_.path("clocks"));
  box_.start(with_state("",
                        "sb bench command -a 'run=kill -9 $(cat sb.pid); sleep 600' --devices 2 "
                        "--lock-clocks 1500 & echo $! >sb.pid; sleep 600"));
  EXPECT_TRUE(box_.wait_for_text("clocks", locked_then_reset));
}

TEST_F(OnFakeGpus, ClocksThatCannotAllBeLockedAreAllLetGo) {
  const Finished finished =
      run_with("gpus=2 no_permission:1=1", "sb bench command -a 'run=touch ran' --lock-clocks 1500");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_EQ(box_.read("clocks"), "0 locked at 1500\n0 reset\n");
  EXPECT_FALSE(box_.exists("ran"));
}

}  // namespace
}  // namespace sb::test
