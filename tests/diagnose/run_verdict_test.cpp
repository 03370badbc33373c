#include <fmt/core.h>

#include "core/codec.hpp"
#include "core/version.hpp"
#include "tests/diagnose/fleets.hpp"

namespace sb::test {
namespace {

/// What one host measured in a run of one step.
struct Measured {
  double value = 0;
  Evidence evidence;
  Outcome outcome = Outcome::Passed;
};

/// Judges run folders as `sb run` writes them on hosts with one GPU.
class RunVerdict : public testing::Test {
 protected:
  void write_run(const std::string& folder, const std::vector<Measured>& hosts) const {
    const Gpu gpu{.index = 2, .model = model_, .uuid = "GPU-1", .pci_id = "0000:3b:00.0", .serial = "1654"};
    RunRecord run{.format_version = format_version, .state = RunState::Finished};
    run.plan.steps = {{.entry = step_, .name = step_, .benchmark = step_}};
    Nodes summaries;
    std::string records;
    std::string journal;
    for (int host = 0; host < std::ssize(hosts); ++host) {
      const auto& [value, evidence, outcome] = hosts[host];
      const std::string& name = run.plan.hosts.emplace_back(fmt::format("h{}", host));
      Result result{.gpu = gpu, .readings = {{.metric = metric_, .value = value, .evidence = evidence}}};
      summaries[name] = {{step_ + '/' + metric_, value}};
      if (outcome != Outcome::Passed) {
        result = without_measurement({}, outcome, return_code::failed, "stopped short");
        summaries[name].clear();
      }
      summaries[name][step_ + "/return_code"] = result.return_code;
      journal += encode(Envelope{host, result}) + '\n';
      records +=
          encode(NodeRecord{.node = name, .hardware = Hardware{.gpus = {gpu}}, .results = {result}}) + '\n';
    }
    box_.write(folder + "/run.json", encode(run, 2));
    box_.write(folder + "/nodes.jsonl", records);
    box_.write(folder + "/journal.jsonl", journal);
    box_.write(folder + "/results-summary.jsonl", json_lines(summaries));
    box_.write(folder + "/nodes/h0/results-summary.json", json_object(summaries["h0"]));
  }

  static Evidence steady(double value) {
    return {.quality = {.spread = 0.004, .error = 0.002}, .series = std::vector(20, value)};
  }

  /// As when another process takes the GPU now and then.
  static Evidence stalling(double value) {
    Evidence evidence{.quality = {.spread = 0.25, .error = 0.03}, .series = std::vector(20, value)};
    evidence.series[5] = evidence.series[15] = value / 2;
    return evidence;
  }

  Sandbox box_;
  std::string step_ = "cublaslt-gemm";
  std::string metric_ = "bf16_0_8192_8192_8192_flops";
  std::string model_ = "NVIDIA H200";
};

TEST_F(RunVerdict, OneGpuIsHeldToAnEarlierRunInEachForm) {
  write_run("old", {{745, steady(745)}});
  write_run("same", {{741, steady(741)}});
  Evidence hot = stalling(745);
  hot.conditions = {.sm_clock_mhz = 1200, .throttle_reasons = {"hw_thermal"}};
  write_run("slow", {{672, hot}});
  ASSERT_EQ(box_.run("sb baseline old --output-dir learned").exit_code, 0);
  for (const std::string baseline : {"old", "old/nodes/h0/results-summary.json", "learned/baseline.json",
                                     "learned/baseline.json -r learned/rules.yaml"}) {
    EXPECT_EQ(box_.run("sb diagnose same -b " + baseline).exit_code, 0) << baseline;
    const Finished slow = box_.run("sb diagnose slow -b " + baseline);
    EXPECT_EQ(slow.exit_code, 1) << baseline;
    EXPECT_THAT(
        slow.out,
        AllOf(HasSubstr("h0 GPU 2 (0000:3b:00.0, serial 1654): matrix products at 90% of the baseline"),
              HasSubstr("is 672 TFLOPS, expected 745"), HasSubstr("1200 MHz"), HasSubstr("hw_thermal"),
              HasSubstr("Next: ")));
  }
}

TEST_F(RunVerdict, AGpuWithoutABaselineMeetsItsModelsReference) {
  write_run("fine", {{650, steady(650)}});
  write_run("slow", {{350, steady(350)}});
  const Finished fine = box_.run("sb diagnose fine");
  EXPECT_EQ(fine.exit_code, 0);
  EXPECT_THAT(fine.out, HasSubstr("the GPU model's reference figures (1 figure)"));
  EXPECT_EQ(box_.run("sb diagnose slow").exit_code, 1);
}

TEST_F(RunVerdict, ABaselineOfAnotherModelIsNoYardstick) {
  write_run("new", {{745, steady(745)}});
  model_ = "Other";
  write_run("old", {{745, steady(745)}});
  EXPECT_THAT(box_.run("sb diagnose new -b old").out,
              AllOf(HasSubstr("is of Other"), HasSubstr("Verdict: could not tell")));
}

TEST_F(RunVerdict, StallsAreCaughtBehindANormalFigure) {
  write_run("run", {{745, steady(745)}, {745, stalling(745)}, {745, steady(745)}});
  EXPECT_THAT(box_.run("sb diagnose run --faulty-hosts -").out, "h1\n");
}

TEST_F(RunVerdict, NoisyHostsAreNotBlamedAndSteadyOnesAre) {
  step_ = "cpu-stream";
  metric_ = "triad_throughput";
  write_run(
      "noisy",
      {{30'000, stalling(3e4)}, {31'000, stalling(3e4)}, {30'500, stalling(3e4)}, {17'000, stalling(2e4)}});
  write_run("quiet",
            {{30'000, steady(3e4)}, {31'000, steady(3e4)}, {30'500, steady(3e4)}, {17'000, steady(2e4)}});
  const Finished noisy = box_.run("sb diagnose noisy");
  EXPECT_EQ(noisy.exit_code, 0);
  EXPECT_THAT(noisy.out, HasSubstr("so much scatter"));
  EXPECT_EQ(box_.run("sb diagnose quiet --faulty-hosts -").out, "h3\n");
  const Evidence glimpse{.quality = {.samples = 3, .seconds = 0.01}};
  write_run("brief", {{30'000, glimpse}, {31'000, glimpse}, {17'000, glimpse}});
  EXPECT_EQ(box_.run("sb diagnose brief").exit_code, 0);
}

TEST_F(RunVerdict, TheOutcomeDecidesBetweenFaultAndDoubt) {
  box_.write("rules.yaml", rule_file({"f: {function: failure_check, criteria: 'lambda x:x>0', categories: F, "
                                      "metrics: cublaslt-gemm/return}"}));
  for (const auto& [outcome, exit_code] :
       {std::pair(Outcome::NotRun, 2), std::pair(Outcome::Abandoned, 2), std::pair(Outcome::Crashed, 1)}) {
    write_run("run", {{745, steady(745)}, {745, steady(745)}, {.outcome = outcome}});
    for (const std::string arguments : {"run", "run -r rules.yaml", "run/results-summary.jsonl"}) {
      const Finished finished = box_.run("sb diagnose " + arguments);
      EXPECT_EQ(finished.exit_code, exit_code) << finished;
      EXPECT_THAT(finished.out, AllOf(HasSubstr("h2: cublaslt-gemm stopped short"), Not(HasSubstr("missing")),
                                      HasSubstr("2 passed")));
    }
  }
}

TEST_F(RunVerdict, ADamagedOrNewerFolderNeverPasses) {
  const auto after = [&](const std::string& damage) {
    write_run("run", {{745, steady(745)}, {745, steady(745)}});
    const Finished finished = box_.run(damage + "; sb diagnose run");
    EXPECT_EQ(finished.exit_code, 2) << damage;
    return finished.out + finished.err;
  };
  EXPECT_THAT(after(R"(sed -i 's/"format_version": [0-9]*/"format_version": 99/' run/run.json)"),
              HasSubstr("has format 99"));
  EXPECT_THAT(after("sed -i 2d run/nodes.jsonl"), HasSubstr("h1: was planned"));
  EXPECT_THAT(after("sed -i 2d run/results-summary.jsonl"), HasSubstr("h1: has no results"));
  EXPECT_THAT(after("truncate -s -9 run/nodes.jsonl"), HasSubstr("nodes.jsonl:2: corrupt"));
  EXPECT_THAT(after("sed -i s/finished/running/ run/run.json; truncate -s -9 run/journal.jsonl"),
              HasSubstr("did not finish"));
}

}  // namespace
}  // namespace sb::test
