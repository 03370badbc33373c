#include <atomic>
#include <thread>

#include "benchmarks/runners.hpp"
#include "benchmarks/storage/mlperf/loader.hpp"
#include "benchmarks/storage/mlperf/sample_formats.hpp"
#include "core/json.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

class MlperfStorage : public testing::Test {
 protected:
  Outcome run(std::map<std::string, std::string> arguments) {
    uplink_.readings.clear();
    uplink_.problems.clear();
    arguments.insert({{"data_folder", box_.path("data")},
                      {"results_dir", box_.path("results")},
                      {"model", "cosmoflow"},
                      {"record_length", "10000"},
                      {"num_files_train", "12"},
                      {"computation_time", "0.001"},
                      {"au_floor", "0"},
                      {"epochs", "2"}});
    return uplink_.run(host_runners(), "mlperf-storage", arguments);
  }

  double value(const std::string& metric) const { return uplink_.readings.at(metric).value; }
  Json json(const std::string& name) const { return Json::parse(box_.read("results/" + name)); }

  Sandbox box_;
  RecordingUplink uplink_;
};

TEST_F(MlperfStorage, TheSearchForACulpritAddsNoRunToTheResults) {
  uplink_.purpose = Purpose::Search;
  ASSERT_EQ(run({}), Outcome::Passed) << uplink_.problem_text();
  EXPECT_GT(value("train_au_mean_percentage"), 0);
  EXPECT_FALSE(box_.exists("results/run-1"));
}

TEST_F(MlperfStorage, Unet3dTrainsCheckpointsAndWritesTheLayout) {
  ASSERT_EQ(run({{"model", "unet3d"},
                 {"num_files_train", "45"},
                 {"num_accelerators", "2"},
                 {"epochs", "5"},
                 {"model_size", "100K"}}),
            Outcome::Passed)
      << uplink_.problem_text();
  EXPECT_TRUE(box_.exists("data/train/img_07_of_45.npz"));
  EXPECT_EQ(box_.run("cd results; find . -type f | LC_ALL=C sort | xargs").out,
            "./run-1/0_output.json ./run-1/1_output.json ./run-1/configs/config.yaml "
            "./run-1/configs/overrides.yaml "
            "./run-1/dlio.log ./run-1/per_epoch_stats.json ./run-1/summary.json ./systems/system.json\n");
  EXPECT_EQ(json("run-1/1_output.json")["5"]["load"]["block1"].size(), 3);
  EXPECT_FALSE(json("run-1/per_epoch_stats.json")["4"].contains("ckpt1"));
  EXPECT_TRUE(json("run-1/per_epoch_stats.json")["5"]["ckpt1"]["duration"].is_string());
  EXPECT_EQ(uplink_.readings.at("checkpoint_bw").evidence->bytes_processed, 100 << 10);
  for (const char* metric : {"train_au_mean_percentage", "train_throughput_mean_samples_per_second",
                             "train_io_mean_MB_per_second"}) {
    EXPECT_NEAR(json("run-1/summary.json")["metric"][metric], value(metric), 1e-9 * value(metric));
  }
  EXPECT_EQ(value("potential_caching"), 1);
  EXPECT_THAT(uplink_.problem_text(),
              AllOf(HasSubstr("not an official"), HasSubstr("page cache could have served")));
}

TEST_F(MlperfStorage, ReadsExactlyTheStepsSamplesWhereFilesDoNotDivide) {
  ASSERT_EQ(run({{"model", "resnet50"},
                 {"num_files_train", "7"},
                 {"num_samples_per_file", "11"},
                 {"batch_size", "4"},
                 {"num_accelerators", "3"},
                 {"num_subfolders_train", "2"},
                 {"transfer_size", "4K"}}),
            Outcome::Passed)
      << uplink_.problem_text();
  EXPECT_TRUE(box_.exists("data/train/1/img_3_of_7.tfrecord"));
  const Evidence evidence = *uplink_.readings.at("train_throughput_mean_samples_per_second").evidence;
  EXPECT_EQ(evidence.quality.iterations, 2 * 6 * 4 * 3);
  EXPECT_NEAR(*evidence.bytes_processed / evidence.quality.iterations, 10'300, 300);
}

TEST_F(MlperfStorage, FiveRunsOverOneDatasetMakeAReport) {
  ASSERT_EQ(run({{"action", "generate"}}), Outcome::Passed);
  const std::string before = box_.run("ls -il --full-time data/train").out;
  ASSERT_EQ(run({{"run_count", "5"}, {"epochs", "1"}, {"num_files_train", "4"}, {"computation_time", "0.1"}}),
            Outcome::Passed);
  EXPECT_EQ(box_.run("ls -il --full-time data/train").out, before);
  EXPECT_EQ(json("mlperf_storage_report.json")["overall"]["model"], "cosmoflow");
  EXPECT_THAT(dump(json("mlperf_storage_report.json")["notes"]), HasSubstr("not an official"));
}

TEST_F(MlperfStorage, SlowStorageIsAFault) {
  ASSERT_EQ(run({{"action", "generate"}}), Outcome::Passed);
  uplink_.plant_fault = [](auto /*bytes*/) { std::this_thread::sleep_for(Seconds(0.02)); };
  EXPECT_EQ(run({{"read_threads", "1"}, {"au_floor", "70"}, {"epochs", "1"}}), Outcome::Failed);
  EXPECT_LT(value("train_au_mean_percentage"), 6);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("below the floor of 70%"));
  EXPECT_EQ(json("run-1/summary.json")["metric"]["train_au_meet_expectation"], "fail");
}

TEST_F(MlperfStorage, ADamagedFileOrCheckpointIsNamedAndGivesNoFigure) {
  uplink_.plant_fault = [](std::span<std::byte> bytes) {
    if (bytes.size() > 50'000) {
      bytes[50'000] ^= std::byte{1};
    }
  };
  EXPECT_EQ(run({{"model_size", "100K"}, {"checkpoint_after_epoch", "1"}}), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("checkpoints/model-1-"));

  box_.run("printf damage | dd of=data/train/img_05_of_12.tfrecord bs=1 seek=5000 conv=notrunc");
  EXPECT_EQ(run({}), Outcome::Failed);
  EXPECT_THAT(uplink_.problem_text(), HasSubstr("img_05_of_12.tfrecord fails the CRC-32C"));
  EXPECT_FALSE(uplink_.readings.contains("train_au_mean_percentage"));
  EXPECT_FALSE(box_.exists("results/run-1"));
}

TEST_F(MlperfStorage, RefusesAnotherWorkloadsFilesAndDatasetsThatCannotWork) {
  ASSERT_EQ(run({{"action", "generate"}}), Outcome::Passed);
  const auto refusal = [&](const std::map<std::string, std::string>& arguments) {
    return run(arguments) == Outcome::NotRun ? uplink_.problem_text() : "(ran)";
  };
  EXPECT_THAT(refusal({{"record_length", "20000"}}), HasSubstr("and the workload has 20000"));
  EXPECT_THAT(refusal({{"num_samples_per_file", "2"}}),
              HasSubstr("holds 1 sample, and the workload needs 2"));
  EXPECT_THAT(refusal({{"num_accelerators", "7"}}), HasSubstr("less than two steps"));
  EXPECT_THAT(
      refusal({{"record_length", "512M"}, {"num_samples_per_file", "1000000"}, {"num_files_train", "999"}}),
      HasSubstr("would fill"));
}

TEST_F(MlperfStorage, SizingTouchesNoFile) {
  EXPECT_EQ(uplink_.run(host_runners(), "mlperf-storage",
                        {{"action", "size"}, {"host_memory", "256G"}, {"data_folder", box_.path("data")}}),
            Outcome::Passed);
  EXPECT_EQ(value("num_files_train"), 9375);
  EXPECT_FALSE(box_.exists("data"));
}

/// Stands for a second rank that does just the same, at the end of a slow line.
class SlowTwin : public RecordingUplink {
 public:
  void send(const Message& message) override {
    if (const auto* arrived = std::get_if<Arrived>(&message)) {
      payload_ = arrived->payload;
    }
    RecordingUplink::send(message);
  }

  Message receive() override {
    std::this_thread::sleep_for(Seconds(0.05));
    return payload_.empty() ? Gathered{} : Gathered{.payloads = {{0, payload_}, {1, payload_}}};
  }

 private:
  std::string payload_;
};

TEST_F(MlperfStorage, SlowMessagesAreNotBlamedOnTheStorage) {
  SlowTwin twin;
  twin.position.group_size = 2;
  EXPECT_EQ(twin.run(host_runners(), "mlperf-storage",
                     {{"data_folder", box_.path()},
                      {"model", "cosmoflow"},
                      {"record_length", "2000"},
                      {"num_files_train", "120"},
                      {"epochs", "1"},
                      {"computation_time", "0.001"}}),
            Outcome::NotRun);
  EXPECT_THAT(twin.problem_text(), HasSubstr("messages between the hosts held its readers back"));
}

TEST(Loader, ReadsAheadOnlyAsFarAsStepsHaveStarted) {
  const Sandbox box;
  mlperf::NewFile file(box.path("sample"));
  mlperf::write_npz(file, {8, 8, 1});
  file.finish();
  const mlperf::Recipe recipe{.format = mlperf::Format::Npz, .read_threads = 2};
  std::atomic<int> files_read = 0;
  mlperf::Loader loader(recipe, std::vector<std::string>(9, box.path("sample")), 9, Clock::now(),
                        [&](auto /*bytes*/) { ++files_read; });

  loader.announce_step(Seconds(0.2));
  loader.announce_step(Seconds(1000));
  EXPECT_GE(loader.ready_from(3).front(), Seconds(0.2));
  std::this_thread::sleep_for(Seconds(0.05));
  EXPECT_EQ(files_read, 4);
}

}  // namespace
}  // namespace sb::test
