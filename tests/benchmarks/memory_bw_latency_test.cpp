#include <fmt/core.h>

#include <set>

#include "benchmarks/cpu/pointer_chain.hpp"
#include "benchmarks/runners.hpp"
#include "tests/benchmarks/synthetic_machine.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {
namespace {

Outcome run(RecordingUplink& uplink, const std::string& tests) {
  return uplink.run(
      host_runners(), "cpu-memory-bw-latency",
      {{"tests", tests}, {"size", "1M"}, {"num_warm_up", "1"}, {"num_loops", "3"}, {"duration", "0.01"}});
}

TEST(MemoryBwLatency, RowsAreNodesWithCpusAndColumnsAreAllMemory) {
  const SyntheticMachine machine;
  RecordingUplink uplink;
  ASSERT_EQ(run(uplink, "bandwidth_matrix latency_matrix"), Outcome::Passed) << uplink.problem_text();
  EXPECT_EQ(uplink.readings.size(), 2 * 2 * 4);
  for (const int cpus : {0, 1}) {
    for (const int memory : {0, 1, 2, 3}) {
      EXPECT_GT(uplink.readings.at(fmt::format("mem_bandwidth_matrix_numa_{}_{}_bw", cpus, memory)).value, 0);
      EXPECT_GT(uplink.readings.at(fmt::format("mem_latency_matrix_numa_{}_{}_lat", cpus, memory)).value, 0);
    }
  }
}

TEST(MemoryBwLatency, CountsReadsAndWritesAsTheMemorySeesThem) {
  RecordingUplink uplink;
  ASSERT_EQ(uplink.run(host_runners(), "cpu-memory-bw-latency",
                       {{"tests", "max_bandwidth"}, {"size", "1M"}, {"num_loops", "3"}}),
            Outcome::Passed);
  for (const auto& [mix, transfers] : std::map<std::string, int>{{"all_reads", 1},
                                                                 {"3_1_reads-writes", 4},
                                                                 {"2_1_reads-writes", 3},
                                                                 {"1_1_reads-writes", 2},
                                                                 {"stream-triad_like", 3}}) {
    EXPECT_EQ(uplink.readings.at("mem_max_bandwidth_" + mix + "_bw").evidence->bytes_processed,
              3 * (transfers << 20))
        << mix;
  }
}

TEST(MemoryBwLatency, NoFigureSurvivesAFlippedBit) {
  RecordingUplink uplink;
  uplink.plant_fault = [](std::span<std::byte> output) { output[128 * 77] ^= std::byte{1}; };
  EXPECT_EQ(run(uplink, "bandwidth_matrix latency_matrix max_bandwidth"), Outcome::Failed);
  EXPECT_THAT(uplink.readings, IsEmpty());
  EXPECT_THAT(uplink.problem_text(), AllOf(HasSubstr("NUMA node 0's memory"), HasSubstr("chain of pointers"),
                                           HasSubstr("in 1_1_reads-writes: 1 word")));
}

TEST(MemoryBwLatency, RefusesABufferThatTheNodeCannotHold) {
  const SyntheticMachine machine;
  RecordingUplink uplink;
  EXPECT_EQ(uplink.run(host_runners(), "cpu-memory-bw-latency", {{"size", "5G"}}), Outcome::NotRun);
  EXPECT_THAT(uplink.problem_text(), HasSubstr("5.0 GiB on NUMA node 0"));
}

TEST(PointerChain, IsOneCycleThroughEverySlotInNoRegularOrder) {
  constexpr std::size_t slots = 20'000;
  std::vector<std::uint64_t> buffer(slots * 16);
  const PointerChain chain(buffer);
  std::set<std::uint64_t> visited;
  std::set<std::uint64_t> strides;
  for (std::uint64_t position = 0; visited.insert(position).second; position = buffer[position]) {
    strides.insert(buffer[position] - position);
  }
  EXPECT_EQ(visited.size(), slots);
  EXPECT_GT(strides.size(), slots / 2);
}

TEST(PointerChain, NoticesALinkThatWasWrongOnlyWhileItWasFollowed) {
  std::vector<std::uint64_t> buffer(1024);
  PointerChain chain(buffer);
  chain.follow(100);
  EXPECT_TRUE(chain.is_intact());
  const std::uint64_t link = std::exchange(buffer[0], std::uint64_t{1} << 60);
  chain.follow(100);
  buffer[0] = link;
  EXPECT_FALSE(chain.is_intact());
}

}  // namespace
}  // namespace sb::test
