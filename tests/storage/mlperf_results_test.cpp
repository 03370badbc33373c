#include "benchmarks/catalogue.hpp"
#include "benchmarks/storage/mlperf/results.hpp"
#include "benchmarks/storage/mlperf/run_files.hpp"
#include "core/json.hpp"
#include "os/files.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using namespace mlperf;

Recipe recipe(const std::string& model, const std::string& accelerator) {
  return recipe_of(
      Arguments(benchmark_named("mlperf-storage"), {{"model", {model}}, {"accelerator", {accelerator}}}));
}

/// Two accelerators take three steps of a second and ten samples. The epoch lasts `seconds`.
RunRecord small_run(double seconds) {
  return {.recipe = {.model = "resnet50",
                     .accelerator = "a100",
                     .record_length = 0x1p19,
                     .batch_size = 10,
                     .computation_time = 1},
          .files = 60,
          .accelerators = {{.name = "a", .memory_bytes = 1 << 30}, {.name = "b", .memory_bytes = 1 << 20}},
          .epochs = {{.steps = {.seconds = seconds}, .loads = {{2, 0, 0}, {1, 0, 0}}}}};
}

TEST(MlperfFormulas, SizeTheDatasetByStepsOrByMemory) {
  EXPECT_EQ(recipe("unet3d", "h100").minimum_files(8, 2, 128), 28000);
  EXPECT_EQ(recipe("unet3d", "h100").minimum_files(1, 2, 128), 9375);
  EXPECT_EQ(recipe("resnet50", "a100").minimum_files(20, 1, 128), 4790);
  EXPECT_EQ(recipe("resnet50", "a100").steps_per_epoch(4790, 20), 749);
}

TEST(MlperfFormulas, UtilisationLeavesTheFirstStepOutAndThroughputDoesNot) {
  const RunRecord run = small_run(5);
  EXPECT_THAT(run.utilisations(), ElementsAre(testing::DoubleEq((100 + 200 / 3.0) / 2)));
  EXPECT_THAT(run.throughputs(), ElementsAre(12));
}

TEST(MlperfFormulas, CheckpointsComeAfterTheFifthEpochAndThenEveryOther) {
  for (int epoch = 1; epoch < 9; ++epoch) {
    EXPECT_EQ(recipe("unet3d", "a100").has_checkpoint_after(epoch), epoch == 5 || epoch == 7);
    EXPECT_FALSE(recipe("cosmoflow", "a100").has_checkpoint_after(epoch));
  }
}

class ResultTree : public testing::Test {
 protected:
  void add_runs(int count, double seconds, std::int64_t files = 60) {
    RunRecord run = small_run(seconds);
    run.files = files;
    run.recipe.au_floor = 30;
    for (int i = 0; i < count; ++i) {
      write_run(box_.path(), run, box_.path());
    }
  }

  std::string report_error() const {
    return input_error_of([&] { report_text(box_.path()); });
  }

  Sandbox box_;
};

TEST_F(ResultTree, RunsAreReadAsTheyWereWritten) {
  EXPECT_FALSE(is_result_tree(box_.path()));
  add_runs(1, 5);
  add_runs(1, 60);
  EXPECT_TRUE(is_result_tree(box_.path()));
  EXPECT_FALSE(is_result_tree(box_.path("run-1/summary.json")));
  const std::vector<RunRow> rows = read_runs(box_.path());
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].metrics.at("mlperf-storage/train_io_mean_MB_per_second"), 6);
  EXPECT_EQ(rows[0].metrics.at("mlperf-storage/return_code"), 0);
  EXPECT_NE(rows[1].metrics.at("mlperf-storage/return_code"), 0);
  EXPECT_EQ(read_runs(box_.path("run-2")).at(0).name, "run-2");
  EXPECT_EQ(Json::parse(box_.read("run-1/summary.json"))["potential_caching"], Json({1, 0}));
}

TEST_F(ResultTree, AReportHasTheMeanAndThePopulationsDeviation) {
  add_runs(4, 5);
  EXPECT_THAT(report_error(), HasSubstr("exactly 5 runs, not 4"));
  add_runs(1, 6);
  const Json overall = Json::parse(report_text(box_.path()))["overall"];
  EXPECT_DOUBLE_EQ(overall["train_throughput_mean_samples_per_second"], 11.6);
  EXPECT_NEAR(overall["train_throughput_stdev_samples_per_second"], 0.8, 1e-12);
  EXPECT_EQ(overall["train_num_accelerators"], "2");
  EXPECT_EQ(overall["accelerator"], "a100");
}

TEST_F(ResultTree, NoReportIsMadeOfRunsThatFailedDifferOrAreDamaged) {
  add_runs(4, 5);
  add_runs(1, 60);
  EXPECT_THAT(report_error(), HasSubstr("run-5/summary.json: a utilisation of 3.48% is below"));
  std::filesystem::remove_all(box_.path("run-5"));
  add_runs(1, 5, 61);
  EXPECT_THAT(report_error(), HasSubstr("num_files_train is 61 in run-5, but 60 in run-1"));
  box_.write("run-2/summary.json", "{\n\"num_accelerators\": ]");
  EXPECT_THAT(report_error(), HasSubstr("run-2/summary.json: parse error at line 2"));
  box_.write("run-2/summary.json", R"({"metric": 3})");
  EXPECT_THAT(input_error_of([&] { read_runs(box_.path()); }),
              HasSubstr("'metric/train_au_mean_percentage' is missing"));
}

class SubmittedResults : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data_)) {
      GTEST_SKIP() << "no submitted results in " << data_;
    }
  }

  static Json load(const std::filesystem::path& path) { return Json::parse(os::read_file(path, 1 << 24)); }

  std::filesystem::path data_ = SB_SOURCE_DIR "/../shared/data/mlperf-storage";
};

TEST_F(SubmittedResults, TheReportIsReproduced) {
  const Json submitted = load(data_ / "hpe-unet3d-h100" / report_file_name).flatten();
  const Json made = Json::parse(report_text(data_ / "hpe-unet3d-h100")).flatten();
  EXPECT_EQ(made.size(), submitted.size());
  for (const auto& item : submitted.items()) {
    if (item.value().is_number_float()) {
      EXPECT_NEAR(made.at(item.key()), item.value(), 1e-12 * item.value().get<double>()) << item.key();
    } else {
      EXPECT_EQ(made.at(item.key()), item.value()) << item.key();
    }
  }
}

TEST_F(SubmittedResults, RunsAreFoundInAFolderForEachHost) {
  const RunRow row = read_runs(data_ / "ddn-cosmoflow-h100").at(0);
  EXPECT_EQ(row.name, "run1/c002");
  EXPECT_NEAR(row.metrics.at("mlperf-storage/train_au_mean_percentage"), 70.26, 0.01);
}

TEST_F(SubmittedResults, TheFormulasGiveARanksOwnUtilisation) {
  const Json epoch = load(data_ / "weka-unet3d-a100/run4/0_output.json")["1"];
  const std::vector<double> loads = epoch["load"]["block1"];
  const RunRecord run{.recipe = recipe("unet3d", "a100")};
  const double seconds = loads.size() * 7 / epoch["throughput"]["block1"].get<double>();
  EXPECT_NEAR(run.utilisation({.steps = {.seconds = seconds}, .loads = {loads}}, 0), epoch["au"]["block1"],
              0.01);
}

}  // namespace
}  // namespace sb::test
