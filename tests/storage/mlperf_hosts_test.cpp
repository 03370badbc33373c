// Runs under with_hosts.sh, which provides node1 and node2. Each has its own /run/front, and both see /run.

#include <fmt/core.h>

#include "core/json.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

class MlperfHosts : public testing::Test {
 protected:
  Finished train(const std::string& parameters) {
    box_.write("config.yaml", fmt::format(R"(
superbench:
  benchmarks:
    mlperf-storage:
      enable: true
      modes: [{{name: mpi, proc_num: 2}}]
      parameters: {{model: cosmoflow, record_length: 10000, num_files_train: 80, num_accelerators: 2, epochs: 2, {}}}
)",
                                          parameters));
    return box_.run("rm -rf out; sb run -l node1,node2 -c config.yaml --output-dir out");
  }

  Metrics summary(int node) const {
    return box_.metrics(fmt::format("out/nodes/node{}/results-summary.json", node));
  }

  Sandbox box_;
};

TEST_F(MlperfHosts, ShareOneDatasetAndTheFirstWritesEveryAcceleratorsOutput) {
  const Finished run = train("data_folder: /run/common, au_floor: 0");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(box_.run("ls -A /run/common/train | wc -l").out, "80\n");
  const std::string folder = "/run/common/results/cosmoflow_h100/run-1/";
  const Json job = Json::parse(box_.read(folder + "summary.json"));
  EXPECT_EQ(job["num_accelerators"], 8);
  EXPECT_EQ(job["num_hosts"], 2);
  const Json last = Json::parse(box_.read(folder + "7_output.json"));
  EXPECT_EQ(last["hostname"], "node2");
  EXPECT_EQ(last["2"]["load"]["block1"].size(), 10);
  EXPECT_GT(summary(1).at("mlperf-storage/train_au_mean_percentage"), 0);
  EXPECT_GT(summary(2).at("mlperf-storage/read_bw:1"), 0);
}

TEST_F(MlperfHosts, EachMakesItsOwnDatasetInAFolderThatIsNotShared) {
  const Finished run = train("data_folder: /run/front/own, au_floor: 0");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(box_.run("ssh node2 ls /run/front/own/train | wc -l").out, "80\n");
}

TEST_F(MlperfHosts, OneHostsSlowFileHoldsAllBackAndThatHostIsNamed) {
  ASSERT_EQ(train("data_folder: /run/front/slow, action: generate").exit_code, 0);
  // Pipes stand in for slow files: whoever opens one gets its content after a while.
  box_.write("slow.sh", R"sh(
cd /run/front/slow/train && cp img_00_of_80.tfrecord ../sample
for file in *; do
  rm "$file" && mkfifo "$file"
  timeout 60 sh -c "trap '' PIPE; while :; do (sleep 0.2; cat ../sample) >$file; done" </dev/null >/dev/null 2>&1 &
done
)sh");
  ASSERT_EQ(box_.run("ssh node2 sh <slow.sh").exit_code, 0);
  const Finished run = train("data_folder: /run/front/slow, read_threads: 2");
  EXPECT_EQ(run.exit_code, 1) << run;
  EXPECT_THAT(run.out, HasSubstr("node2 waited longest for data"));
  EXPECT_LT(summary(1).at("mlperf-storage/train_au_mean_percentage"), 20);
  EXPECT_GT(summary(2).at("mlperf-storage/wait_percentage:0"),
            summary(1).at("mlperf-storage/wait_percentage:0"));
}

}  // namespace
}  // namespace sb::test
