#include "diagnose/meaning.hpp"
#include "diagnose/parts.hpp"
#include "tests/support/assertions.hpp"

namespace sb::test {
namespace {

TEST(MetricNames, GiveDirectionAndPart) {
  using enum Better;
  const std::vector<std::tuple<std::string, Better, std::string>> cases = {
      {"mem-bw:pinned/1/h2d_bw:3", Higher, "GPU 3"},
      {"mem-bw/H2D_Mem_BW:3", Higher, "GPU 3"},
      {"kernel-launch/event_overhead:0", Lower, "GPU 0"},
      {"gemm-flops/BF16_TC:7", Higher, "GPU 7"},
      {"pytorch-matmul/nosharding", Lower, ""},
      {"bert_models/pytorch-bert-base/steptime_train_float32", Lower, ""},
      {"model-benchmarks:gpt/pytorch-gpt2-large/fp16_train_throughput", Higher, ""},
      {"ib-loopback/IB_write_512_Avg_2:0", Higher, "NIC 2"},
      {"ib-loopback/ib_write_1024_ib5_bw", Higher, "NIC 5"},
      {"ib-loopback/ib_write_bw_8388608:6", Higher, "NIC 6"},
      {"disk-benchmark/nvme1n1_rand_read_read_lat_ns_99.9", Lower, "disk nvme1n1"},
      {"gpu-copy-bw/gpu3_to_gpu1_read_by_dma_bw", Higher, "link between GPU 1 and GPU 3"},
      {"gpu-copy-bw/cpu_to_gpu2_by_sm_under_numa0_bw", Higher, "GPU 2"},
      {"nvbandwidth/device_local_copy_gpu0_gpu5_bw", Higher, "GPU 5"},
      {"command:mine/read_bw:1", Higher, "rank 1"},
      {"command:mine/p99_latency", Lower, ""},
      {"command:time/score", Neither, ""},
      {"cpu-stream/copy_time_avg", Neither, ""}};
  for (const auto& [name, better, part] : cases) {
    const Meaning meaning = meaning_of(name);
    EXPECT_EQ(meaning.better, better) << name;
    EXPECT_EQ(part_text({}, meaning), part) << name;
  }
}

TEST(MetricNames, OnlyAFinalNumberIsARank) {
  EXPECT_EQ(without_rank("mem-bw/h2d_bw:10"), "mem-bw/h2d_bw");
  EXPECT_EQ(without_rank("nccl-bw:nvlink/allreduce_8_busbw"), "nccl-bw:nvlink/allreduce_8_busbw");
  EXPECT_EQ(without_rank("matmul/nosharding_time"), "matmul/nosharding_time");
}

TEST(MetricNames, TellAGroupsFigureFromANodes) {
  EXPECT_EQ(meaning_of("nccl-bw:pairs/allreduce_2_0:1024_busbw").pattern_group, "2_0");
  EXPECT_EQ(meaning_of("ib-traffic/ib_write_bw_8388608_gpu-to-gpu_0_1:a_1_b:3").hosts, "a_1_b");
  EXPECT_EQ(meaning_of("tcp-bw/link_1048576_bw_2:a_b:0").hosts, "a_b");
  EXPECT_EQ(meaning_of("tcp-bw:pairs/link_0_0:131072_bw_0_0:a_b:0").hosts, "a_b");
  EXPECT_FALSE(meaning_of("nccl-bw/allreduce_1024_busbw:0").of_group);
}

}  // namespace
}  // namespace sb::test
