#include <random>

#include "benchmarks/training/model_report.hpp"
#include "benchmarks/training/step_state.hpp"
#include "tests/support/assertions.hpp"
#include "tests/training/model_job.hpp"

namespace sb::test {
namespace {

using namespace training;

/// Its loss is the number of the step within its round.
class FakeLearner : public Learner {
 public:
  /// Counted from 1, over rounds of both kinds.
  int corrupt_round = 0;
  /// In that round: the step with other results of its own, and the step with other mean gradients.
  int odd_own_step = -1;
  int odd_shared_step = -1;
  std::vector<Company> rounds;

  void start_round(Company company) override {
    EXPECT_EQ(done_, -1) << "a round went unchecked";
    rounds.push_back(company);
    done_ = 0;
    own_ = shared_ = 0;
  }

  std::vector<StepReport> step(int count) override {
    std::vector<StepReport> reports(count, {Seconds(0.003), Seconds(0.001), Seconds(0.005)});
    for (StepReport& report : reports) {
      const bool is_corrupt = std::ssize(rounds) == corrupt_round;
      report.own_hash = own_ += random_word(shared_, is_corrupt && done_ == odd_own_step ? 1 : 0);
      report.shared_hash = shared_ += random_word(shared_, is_corrupt && done_ == odd_shared_step ? 3 : 2);
      report.loss = done_++;
    }
    return reports;
  }

  RoundEnd end_round() override {
    EXPECT_EQ(std::exchange(done_, -1), round_steps);
    return {.weights_hash = std::ssize(rounds) == corrupt_round ? 2U : 1U};
  }

 private:
  int done_ = -1;
  std::uint64_t own_ = 0;
  std::uint64_t shared_ = 0;
};

Findings findings_of(int corrupt_round, Company company, int steps) {
  FakeLearner learner;
  learner.corrupt_round = corrupt_round;
  Rounds rounds(learner, company);
  rounds.run(steps);
  return rounds.finish();
}

TEST(Rounds, EveryStepIsInAWholeRoundHoweverTheyAreAskedFor) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int run = 0; run < 200; ++run) {
    FakeLearner learner;
    const Company company = run % 2 == 0 ? Company::Alone : Company::Group;
    Rounds rounds(learner, company);
    int done = 0;
    for (int call = 0; call <= run % 7; ++call) {
      const int asked = 1 + static_cast<int>(random() % 40);
      const std::vector<StepReport> steps = rounds.run(asked);
      ASSERT_EQ(std::ssize(steps), asked);
      EXPECT_EQ(steps.front().loss, done % round_steps);
      done += asked;
    }
    const Findings findings = rounds.finish();
    EXPECT_EQ(findings.rounds(), std::ranges::count(learner.rounds, Company::Alone));
    EXPECT_GE(findings.rounds(), 2);
    EXPECT_GE(std::ranges::count(learner.rounds, company), 2);
    EXPECT_EQ(findings.odd_steps, 0);
    EXPECT_EQ(findings.odd_rounds(), 0);
  }
}

TEST(Rounds, AnyOneCorruptRoundShowsAndLeavesTheFingerprint) {
  const Findings clean = findings_of(0, Company::Alone, 33);
  for (int round = 1; round <= 5; ++round) {
    const Findings findings = findings_of(round, Company::Alone, 33);
    EXPECT_EQ(findings.odd_rounds(), 1);
    EXPECT_EQ(findings.fingerprint(), clean.fingerprint());
  }
  EXPECT_EQ(findings_of(0, Company::Group, 33).fingerprint(), clean.fingerprint());
  EXPECT_NE(findings_of(3, Company::Group, 33).replica_hash, findings_of(0, Company::Group, 33).replica_hash);
}

TEST(Rounds, InAGroupOnlyTheRankWhoseOwnResultsChangedIsBlamed) {
  const auto odd_steps = [](int round, int own_step, int shared_step) {
    FakeLearner learner;
    learner.corrupt_round = round;
    learner.odd_own_step = own_step;
    learner.odd_shared_step = shared_step;
    Rounds rounds(learner, Company::Group);
    rounds.run(3);
    return rounds.finish().odd_steps;
  };
  for (int step = 0; step < round_steps; ++step) {
    const int round = 1 + step % 2;
    EXPECT_EQ(odd_steps(round, step, step), 1);
    EXPECT_EQ(odd_steps(round, step, -1), 1) << "the error was lost in the mean";
    EXPECT_EQ(odd_steps(round, -1, step), 0) << "it was a peer's error, or another order of the sum";
  }
}

class PeersUplink : public RecordingUplink {
 public:
  std::map<int, std::string> replicas;

  Message receive() override { return Gathered{.payloads = replicas}; }
};

ModelRun run_of(Company company, int corrupt_round = 0) {
  FakeLearner learner;
  learner.corrupt_round = corrupt_round;
  Rounds rounds(learner, company);
  ModelRun run{.name = "fp16_train",
               .company = company,
               .steps = rounds.run(20),
               .findings = rounds.finish(),
               .basis = 9};
  run.findings.replica_hash = 1;
  run.measurement.estimate = {.per_iteration = Seconds(0.005), .quality = {.iterations = 16}};
  return run;
}

std::string problems_of(const ModelRun& run, std::map<int, std::string> replicas = {}) {
  PeersUplink uplink;
  ModelJob job("lstm", {}, uplink, {.group_size = std::max(1, static_cast<int>(replicas.size()))});
  uplink.replicas = std::move(replicas);
  const bool verified = verify(job.context(), run);
  EXPECT_EQ(verified, job.context().finish().outcome == Outcome::Passed);
  return uplink.problem_text();
}

TEST(ModelReport, EachWayOfGoingWrongIsAFinding) {
  EXPECT_EQ(problems_of(run_of(Company::Alone)), "");
  EXPECT_THAT(problems_of(run_of(Company::Alone, 1)),
              HasSubstr("other bits from the same seed in 1 of 3 rounds"));
  ModelRun overflowed = run_of(Company::Alone);
  overflowed.findings.overflowed = true;
  EXPECT_THAT(problems_of(overflowed), HasSubstr("not finite"));

  const ModelRun in_group = run_of(Company::Group);
  ModelRun odd = in_group;
  odd.findings.odd_steps = 2;
  EXPECT_THAT(problems_of(odd, {{0, "9 1"}, {1, "9 1"}}),
              HasSubstr("from the same weights in 2 of its steps"));
  EXPECT_EQ(problems_of(in_group, {{0, "9 1"}, {1, "9 1"}, {2, "9 2"}}), "");
  EXPECT_THAT(problems_of(in_group, {{0, "9 1"}, {1, "9 2"}, {2, "9 2"}}),
              HasSubstr("other weights than the rest"));
  EXPECT_THAT(problems_of(in_group, {{0, "9 1"}, {1, "9 2"}}), HasSubstr("no majority"));
  EXPECT_EQ(problems_of(in_group, {{0, "9 1"}, {1, "8 2"}, {2, "8 2"}}), "")
      << "another model of GPU may round otherwise";
}

TEST(ModelReport, AGroupsPaceIsReportedOnceAndItsPartsByEachRank) {
  for (const int rank : {0, 1}) {
    RecordingUplink uplink;
    ModelJob job("lstm", {}, uplink, {.group_rank = rank, .group_size = 2});
    report_figures(job.context(), run_of(Company::Group));
    EXPECT_DOUBLE_EQ(uplink.readings.at("fp16_train_compute_time").value, 3);
    EXPECT_EQ(uplink.readings.at("fp16_train_wait_time").evidence->series, std::vector<double>(16, 1));
    ASSERT_EQ(uplink.readings.contains("fp16_train_throughput"), rank == 0);
    if (rank == 0) {
      EXPECT_DOUBLE_EQ(uplink.readings.at("fp16_train_throughput").value, 32 / 0.005);
      EXPECT_EQ(uplink.readings.at("fp16_train_step_time").reporting, Reporting::Once);
    }
  }
}

TEST(ModelReport, DeterminismSamplesOnlyTimedSteps) {
  RecordingUplink uplink;
  ModelJob job("lstm", {{"check_frequency", "3"}}, uplink);
  report_determinism(job.context(), run_of(Company::Alone));
  EXPECT_EQ(uplink.readings.at("deterministic_check_count").value, 5);
  EXPECT_EQ(uplink.readings.at("deterministic_step").value, 12);
  EXPECT_DOUBLE_EQ(uplink.readings.at("deterministic_loss").value, (5 + 0 + 3 + 6 + 1) / 5.0);
  EXPECT_EQ(uplink.readings.at("deterministic_config_hidden_size").value, 1024);
}

}  // namespace
}  // namespace sb::test
