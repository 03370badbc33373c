#include <limits>

#include "benchmarks/runners.hpp"
#include "os/files.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {
namespace {

TEST(Hpl, SolvesInAnyBlockSizeAndCountsHplsOperations) {
  for (const char* block : {"1", "64", "300", "999"}) {
    RecordingUplink uplink;
    ASSERT_EQ(uplink.run(host_runners(), "cpu-hpl", {{"problemSize", "300"}, {"blockSize", block}}),
              Outcome::Passed)
        << uplink.problem_text();
    EXPECT_EQ(uplink.readings.at("tests_pass").value, 1);
    EXPECT_GT(uplink.readings.at("residual").value, 0);
    EXPECT_NEAR(uplink.readings.at("throughput").value * uplink.readings.at("time").value * 1e9, 18'135'000,
                1);
    EXPECT_EQ(uplink.readings.at("throughput").evidence->quality.iterations, 1);
  }
}

TEST(Hpl, FailsASolutionWithOneElementSlightlyOffOrNotANumber) {
  for (const double factor : {1 + 1e-6, std::numeric_limits<double>::quiet_NaN()}) {
    RecordingUplink uplink;
    uplink.plant_fault = [&](std::span<std::byte> output) {
      *reinterpret_cast<double*>(output.data()) *= factor;
    };
    EXPECT_EQ(uplink.run(host_runners(), "cpu-hpl", {{"problemSize", "200"}}), Outcome::Failed);
    EXPECT_EQ(uplink.readings.at("tests_pass").value, 0);
    EXPECT_FALSE(uplink.readings.contains("throughput"));
  }
}

TEST(Hpl, OpenBlasIsInTheProcessOnlyWhileItRuns) {
  const auto is_loaded = [] {
    return os::read_file("/proc/self/maps", 1 << 24).find("libopenblas") != std::string::npos;
  };
  RecordingUplink uplink;
  bool loaded_during_run = false;
  uplink.plant_fault = [&](std::span<std::byte> /*output*/) { loaded_during_run = is_loaded(); };
  EXPECT_FALSE(is_loaded());
  uplink.run(host_runners(), "cpu-hpl", {{"problemSize", "50"}});
  EXPECT_TRUE(loaded_during_run);
  EXPECT_FALSE(is_loaded());
}

TEST(Hpl, RefusesWhatTheMachineCannotHold) {
  RecordingUplink uplink;
  EXPECT_EQ(uplink.run(host_runners(), "cpu-hpl", {{"problemSize", "9000000"}}), Outcome::NotRun);
  EXPECT_EQ(uplink.run(host_runners(), "cpu-hpl", {{"coreCount", "9999"}}), Outcome::NotRun);
  EXPECT_THAT(uplink.problem_text(), AllOf(HasSubstr("GiB of memory"), HasSubstr("19998 threads")));
}

}  // namespace
}  // namespace sb::test
