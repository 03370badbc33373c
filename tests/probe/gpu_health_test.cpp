#include <fmt/core.h>

#include <cstdlib>

#include "probe/probe.hpp"
#include "probe/shared_library.hpp"
#include "tests/probe/problem_lines.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

/// Eight GPUs behind the fake NVML and a fake sysfs.
class GpuHealth : public testing::Test {
 protected:
  void SetUp() override {
    unsetenv("CUDA_VISIBLE_DEVICES");
    root_.write("dev/kmsg", "6,1,100,-;Linux\n");
    for (int gpu = 0; gpu < 8; ++gpu) {
      const std::string device = fmt::format("sys/bus/pci/devices/0000:1{}:00.0/", gpu);
      root_.write(device + "vendor", "0x10de");
      root_.write(device + "class", "0x030200");
      root_.write(device + "max_link_width", "16");
    }
  }

  void TearDown() override { unsetenv("FAKE_NVML"); }

  Hardware probe(const char* state, const std::optional<Health>& earlier = {}) {
    setenv("FAKE_NVML", state, 1);
    return probe_hardware(os::Topology(), earlier, root_.path());
  }

  std::vector<std::string> problems(const char* state) { return lines_of(probe(state).problems); }
  std::vector<std::string> after_run(const char* before, const char* after) {
    return lines_of(probe(after, probe(before).health).problems);
  }

  SharedLibrary fake_{SB_FAKE_NVML_DIR "/libnvidia-ml.so.1"};
  Sandbox root_;
};

TEST_F(GpuHealth, HealthyGpusGiveNoProblem) {
  EXPECT_EQ(describe(probe("").gpus.at(3)), "GPU 3 (0000:13:00.0, serial 1003)");
  EXPECT_THAT(problems(""), IsEmpty());
  EXPECT_THAT(problems("generation=1"), IsEmpty()) << "an idle link saves power";
  EXPECT_THAT(problems("throttle=4"), IsEmpty()) << "the power cap is normal";
  EXPECT_THAT(problems("nvlinks_up=0"), IsEmpty()) << "cards without bridges";
  EXPECT_THAT(after_run("replays=500 crc=900", "replays=510 crc=901"), IsEmpty());
}

TEST_F(GpuHealth, EachFaultNamesItsGpu) {
  const std::map<const char*, const char*> faults = {
      {"uncorrected:3=2", "2 uncorrectable ECC errors"},
      {"sram:3=1", "its SRAM errors are past the threshold"},
      {"remap_pending:3=1", "a memory row waits to be remapped"},
      {"remap_failed:3=1", "a memory row could not be remapped"},
      {"width:3=8", "the PCIe link runs at x8, not x16"},
      {"generation:3=3 utilization=90", "the PCIe link runs at gen 3 under load, not 5"},
      {"nvlinks_up:3=16", "only 16 of its 18 NVLinks are up"},
      {"nvlinks_up:3=0", "only 0 of its 18 NVLinks are up"},
      {"throttle:3=72", "it is throttled: hardware slowdown, hardware thermal slowdown"},
  };
  for (const auto& [state, text] : faults) {
    EXPECT_THAT(problems(state), ElementsAre(std::string("fault GPU 3: ") + text));
  }
}

TEST_F(GpuHealth, WhatHappensDuringARunIsAFault) {
  EXPECT_THAT(after_run("", "replays:2=999"),
              ElementsAre("fault GPU 2: the PCIe link had 999 replays during the run"));
  EXPECT_THAT(after_run("", "recoveries:2=1"),
              ElementsAre("fault GPU 2: an NVLink had to recover from errors during the run"));
  EXPECT_THAT(after_run("", "crc:2=1000"),
              ElementsAre("fault GPU 2: its NVLinks had 18000 CRC errors during the run"));
  EXPECT_THAT(after_run("", "nvlinks_up=0"), Contains("fault GPU 0: only 0 of its 18 NVLinks are up"));
  EXPECT_THAT(after_run("", "gpus=7"), Contains("fault GPU 7: it vanished during the run"));
}

TEST_F(GpuHealth, AGpuThatTheDriverLacksIsAFault) {
  EXPECT_THAT(problems("gpus=7"),
              ElementsAre("fault GPU at 0000:17:00.0: on the PCI bus, but the driver does not list it"));
  EXPECT_THAT(problems("lost:4=1"), Contains("fault GPU 4: the driver cannot reach it: GPU is lost"));
}

TEST_F(GpuHealth, WhatIsOnlyWorthKnowingIsANote) {
  EXPECT_THAT(problems("remapped:1=11"),
              ElementsAre("note GPU 1: 11 rows are remapped for correctable errors"));
  EXPECT_THAT(problems("width:1=8 slot_width:1=8"),
              ElementsAre("note GPU 1: the PCIe link runs at x8, all that its slot has"));
  EXPECT_THAT(problems("power_limit:1=400000"),
              ElementsAre("note GPU 1: its power limit is set to 400 W, not 700"));
  EXPECT_THAT(problems("process:1=4242"),
              ElementsAre(HasSubstr("note GPU 1: another process is using it (python3, pid 4242)")));
}

TEST_F(GpuHealth, WhatCannotBeReadIsSaid) {
  std::filesystem::remove(root_.path("dev/kmsg"));
  EXPECT_THAT(problems("uncorrected=-1 nvlinks_up=-1"),
              ElementsAre(HasSubstr("Xids were not checked"),
                          "note : the GPU driver does not tell: ECC, NVLink state"));
}

TEST_F(GpuHealth, AContainerThatWasGivenNoGpuDoesNotPass) {
  for (const auto& device : std::filesystem::directory_iterator(root_.path("sys/bus/pci/devices"))) {
    std::filesystem::create_symlink("../../drivers/nvidia", device.path() / "driver");
  }
  EXPECT_THAT(problems("gpus=0"),
              ElementsAre(testing::EndsWith("it has 8 GPUs, and this process may open none")));
  EXPECT_THAT(problems("gpus=1"), IsEmpty());
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT_THAT(problems("gpus=0"), IsEmpty());
}

TEST_F(GpuHealth, AnotherJobsGpuIsNotOurConcern) {
  setenv("CUDA_VISIBLE_DEVICES", "4,5", 1);
  EXPECT_THAT(problems("uncorrected:3=2 width:5=4"),
              ElementsAre("fault GPU 5: the PCIe link runs at x4, not x16"));
}

}  // namespace
}  // namespace sb::test
