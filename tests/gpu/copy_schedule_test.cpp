#include <set>

#include "benchmarks/catalogue.hpp"
#include "benchmarks/copy/schedules.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

constexpr std::size_t size = 268435456;

CopyTopology eight_gpus() {
  return {{0, 0, 0, 0, 1, 1, 1, 1}, {0, 1}, std::vector(8, std::vector(8, true))};
}

std::map<std::string, CopyCase> by_name(const char* benchmark, const std::vector<CopyCase>& cases) {
  std::map<std::string, CopyCase> named;
  for (const CopyCase& copy : cases) {
    EXPECT_TRUE(named.emplace(copy.metric, copy).second) << copy.metric;
    EXPECT_NE(find_metric(benchmark_named(benchmark), copy.metric), nullptr) << copy.metric;
  }
  return named;
}

std::map<std::string, CopyCase> gpu_copy(const GivenArguments& given,
                                         const CopyTopology& topology = eight_gpus()) {
  return by_name("gpu-copy-bw", gpu_copy_cases(Arguments(benchmark_named("gpu-copy-bw"), given), topology));
}

TEST(CopySchedule, EightGpusCoverEveryPairNodeAndFan) {
  const auto cases = gpu_copy({});
  EXPECT_EQ(cases.size(), 2 * (8 * 2 * 2 + 8 + 56 * 2) + 8 + 8 + 1);
  EXPECT_THAT(cases.at("gpu2_to_gpu5_read_by_dma_bw").transfers,
              ElementsAre(Transfer{on_gpu(2), on_gpu(5), 5, CopyMethod::Engine, size}));
  EXPECT_THAT(cases.at("cpu_to_gpu6_by_sm_under_numa0_bw").transfers,
              ElementsAre(Transfer{on_host(0), on_gpu(6), 6, CopyMethod::Kernel, size}));
  EXPECT_EQ(cases.at("gpu3_to_gpu3_by_sm_bw").counted_bytes, 2 * size);
  EXPECT_EQ(cases.at("gpu_all_to_gpu4_write_by_sm_bw").transfers.size(), 7);
  EXPECT_EQ(cases.at("gpu_all_to_gpu_all_write_by_sm_bw").transfers.size(), 56);
  EXPECT_EQ(cases.at("gpu0_to_gpu_all_write_by_sm_bw").counted_bytes, size / 8 * 7);
}

TEST(CopySchedule, PairsWithoutPeerAccessAreNamed) {
  CopyTopology topology = eight_gpus();
  EXPECT_EQ(missing_peer_access(topology), std::nullopt);
  topology.reaches[5][2] = false;
  EXPECT_THAT(missing_peer_access(topology), testing::Optional(testing::EndsWith("between GPUs 2-5")));

  const Descriptor& benchmark = benchmark_named("gpu-copy-bw");
  EXPECT_TRUE(asks_for_a_fan(Arguments(benchmark, {{"mem_type", {"htod", "all_to_all"}}})));
  EXPECT_FALSE(asks_for_a_fan(Arguments(benchmark, {{"mem_type", {"dtod"}}})));
  EXPECT_FALSE(asks_for_a_fan(Arguments(benchmark, {})));
}

TEST(CopySchedule, ABlockThatNoGpuCanLaunchIsRefused) {
  const Parameter& threads = *find_parameter(benchmark_named("gpu-copy-bw"), "all_to_all_thread_block_size");
  EXPECT_THAT(input_error_of([&] { checked_items(threads, std::vector<std::string>{"2048"}); }),
              HasSubstr("above the maximum of 1024"));
}

TEST(CopySchedule, BothWaysKeepsEachPairOnceAndEachEndDrives) {
  const auto cases = gpu_copy({{"bidirectional", {"true"}}, {"mem_type", {"dtod"}}, {"copy_type", {"dma"}}});
  EXPECT_EQ(cases.size(), 8 + 28 * 2);
  const CopyCase& pair = cases.at("gpu2_and_gpu5_write_by_dma_bw");
  EXPECT_EQ(pair.transfers.at(1), (Transfer{on_gpu(5), on_gpu(2), 5, CopyMethod::Engine, size}));
  EXPECT_EQ(pair.counted_bytes, 2 * size);
}

TEST(CopySchedule, APairWithoutPeerAccessIsLeftOutWithTheFans) {
  CopyTopology topology = eight_gpus();
  topology.reaches[2][5] = false;
  const auto cases = gpu_copy({}, topology);
  EXPECT_FALSE(cases.contains("gpu5_to_gpu2_write_by_sm_bw"));
  EXPECT_FALSE(cases.contains("gpu0_to_gpu_all_write_by_sm_bw"));
  EXPECT_TRUE(cases.contains("gpu5_to_gpu3_write_by_sm_bw"));
}

TEST(CopySchedule, NvbandwidthsCasesFollowFromTheirNames) {
  std::vector<CopyCase> all;
  for (const std::string& name : nvbandwidth_names()) {
    std::ranges::move(nvbandwidth_cases(name, 64, eight_gpus()), std::back_inserter(all));
  }
  const auto cells = by_name("nvbandwidth", all);
  EXPECT_EQ(nvbandwidth_names().size(), 35);
  EXPECT_THAT(cells.at("device_to_host_memcpy_ce_cpu0_gpu5_bw").transfers,
              ElementsAre(Transfer{on_gpu(5), on_host(1), 5, CopyMethod::Engine, 64}));
  EXPECT_THAT(cells.at("device_to_device_memcpy_read_sm_gpu1_gpu2_bw").transfers,
              ElementsAre(Transfer{on_gpu(2), on_gpu(1), 1, CopyMethod::Kernel, 64}));
  EXPECT_EQ(cells.at("host_to_all_bidirectional_memcpy_ce_cpu0_gpu0_bw").transfers.size(), 16);
  EXPECT_EQ(cells.at("host_to_all_bidirectional_memcpy_ce_cpu0_gpu0_bw").counted_bytes, 64);
  EXPECT_EQ(cells.at("all_to_one_write_ce_gpu0_gpu3_bw").counted_bytes, 7 * 64);
  EXPECT_EQ(cells.at("all_to_one_read_ce_gpu0_gpu3_bw").transfers.at(0),
            (Transfer{on_gpu(3), on_gpu(0), 0, CopyMethod::Engine, 64}));
  EXPECT_EQ(cells.at("device_to_device_latency_sm_gpu1_gpu2_lat").transfers.at(0).from, on_gpu(2));
}

}  // namespace
}  // namespace sb::test
