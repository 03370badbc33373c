#include "benchmarks/runners.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {
namespace {

TEST(CpuStream, CountsTheBytesOfEachOperation) {
  RecordingUplink uplink;
  ASSERT_EQ(uplink.run(host_runners(), "cpu-stream", {{"array_size", "1M"}, {"duration", "0.01"}}),
            Outcome::Passed);
  for (const auto& [operation, arrays] :
       std::map<std::string, int>{{"copy", 2}, {"scale", 2}, {"add", 3}, {"triad", 3}}) {
    const Evidence evidence = uplink.readings.at(operation + "_throughput").evidence.value();
    EXPECT_NEAR(evidence.bytes_processed.value() / evidence.quality.iterations, arrays << 20, 50'000)
        << operation;
  }
  EXPECT_EQ(uplink.readings.at("threads").value, os::Topology().cores().size());
}

TEST(CpuStream, LocatesOneFlippedBitAndReportsNoFigureForIt) {
  RecordingUplink uplink;
  int outputs = 0;
  uplink.plant_fault = [&](std::span<std::byte> output) {
    output[8 * 777] ^= std::byte(++outputs == 3 ? 1 : 0);
  };
  EXPECT_EQ(uplink.run(host_runners(), "cpu-stream", {{"array_size", "1M"}, {"duration", "0.01"}}),
            Outcome::Failed);
  EXPECT_THAT(uplink.problem_text(), HasSubstr("wrong data in add: element 777"));
  EXPECT_FALSE(uplink.readings.contains("add_throughput"));
  EXPECT_TRUE(uplink.readings.contains("triad_throughput"));
}

TEST(CpuStream, ADurationShorterThanOnePassStillTimesOne) {
  RecordingUplink uplink;
  ASSERT_EQ(uplink.run(host_runners(), "cpu-stream", {{"array_size", "1M"}, {"duration", "1e-9"}}),
            Outcome::Passed);
  EXPECT_GE(uplink.readings.at("triad_throughput").evidence->quality.iterations, 1);
}

TEST(CpuStream, NamesHardwareThatIsNotThere) {
  RecordingUplink uplink;
  EXPECT_EQ(uplink.run(host_runners(), "cpu-stream", {{"cores", "0 9999"}}), Outcome::NotRun);
  EXPECT_EQ(uplink.run(host_runners(), "cpu-stream", {{"numa_mem_nodes", "999"}}), Outcome::NotRun);
  EXPECT_THAT(uplink.problem_text(), AllOf(HasSubstr("CPU 9999"), HasSubstr("NUMA node 999")));
}

}  // namespace
}  // namespace sb::test
