#include "core/launch.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

Launch launch_of(const std::string& prefix, int rank, const Variables& inherited = {},
                 const Assignments& env = {}) {
  return resolve_launch(
      {.step = {.prefix = prefix, .env = env}, .position = {.local_rank = rank, .local_size = 32}},
      inherited);
}

TEST(Launch, APrefixGivesSettingsAndABinding) {
  const Launch launch = launch_of(
      "CUDA_VISIBLE_DEVICES=$(({proc_rank}%8)) NUM={proc_num} numactl -N $(({proc_rank}/4)) --membind=0,1",
      13);
  EXPECT_EQ(launch.settings, (Variables{{"CUDA_VISIBLE_DEVICES", "5"}, {"NUM", "32"}}));
  EXPECT_THAT(launch.binding.cpu_nodes, ElementsAre(3));
  EXPECT_THAT(launch.binding.memory_nodes, ElementsAre(0, 1));
  EXPECT_THAT(launch.wrapper, IsEmpty());
  EXPECT_EQ(launch.variables.at("PROC_RANK"), "13");
}

TEST(Launch, AnyOtherProgramWrapsTheWorker) {
  EXPECT_THAT(launch_of("A=1 taskset -c {proc_rank} env B=2", 3).wrapper,
              ElementsAre("taskset", "-c", "3", "env", "B=2"));
  EXPECT_THAT(launch_of("numactl --interleave=all", 0).wrapper, ElementsAre("numactl", "--interleave=all"));
}

TEST(Launch, EnvBuildsOnTheHostsAndStaysText) {
  const Launch launch =
      launch_of("", 2, {{"PATH", "/bin"}}, {{"PATH", "/opt:$PATH"}, {"X", "a b; {{c}} {proc_rank}"}});
  EXPECT_EQ(launch.settings, (Variables{{"PATH", "/opt:/bin"}, {"X", "a b; {c} 2"}}));
}

TEST(Launch, GpuNumbersCountWithinWhatTheSchedulerGave) {
  const auto visible = [](int rank) {
    return launch_of("CUDA_VISIBLE_DEVICES={proc_rank}", rank, {{"CUDA_VISIBLE_DEVICES", "6,GPU-ab"}})
        .settings.at("CUDA_VISIBLE_DEVICES");
  };
  EXPECT_EQ(visible(0), "6");
  EXPECT_EQ(visible(1), "GPU-ab");
  EXPECT_EQ(visible(2), "");
}

TEST(Launch, VisibleGpusAreSelectedAsCudaDoes) {
  const std::vector<Gpu> gpus = {{.index = 0, .uuid = "GPU-aa"}, {.index = 1, .uuid = "GPU-bb"}};
  EXPECT_THAT(select_gpus(gpus, "GPU-b,0,7,1"),
              ElementsAre(testing::Field(&Gpu::index, 1), testing::Field(&Gpu::index, 0)));
  EXPECT_THAT(select_gpus(gpus, ""), IsEmpty());
}

}  // namespace
}  // namespace sb::test
