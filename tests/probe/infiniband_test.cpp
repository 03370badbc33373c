#include "probe/infiniband.hpp"
#include "probe/judge_health.hpp"
#include "tests/probe/problem_lines.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

class InfiniBand : public testing::Test {
 protected:
  void SetUp() override {
    for (int adapter = 0; adapter < 4; ++adapter) {
      for (const auto& [file, text] : std::map<std::string, std::string>{{"state", "4: ACTIVE"},
                                                                         {"rate", "400 Gb/sec (4X NDR)"},
                                                                         {"link_layer", "InfiniBand"},
                                                                         {"counters/link_downed", "0"},
                                                                         {"counters/symbol_error", "7"},
                                                                         {"../../board_id", "MT_1"},
                                                                         {"../../fw_ver", "28.39"}}) {
        set(adapter, file, text);
      }
    }
  }

  void set(int adapter, const std::string& file, const std::string& text) const {
    root_.write(
        std::filesystem::path("sys/class/infiniband/mlx5_" + std::to_string(adapter) + "/ports/1/" + file)
            .lexically_normal(),
        text + '\n');
  }

  Hardware read() const {
    Hardware hardware;
    read_infiniband(root_.path(), hardware);
    return hardware;
  }

  Sandbox root_;
};

TEST_F(InfiniBand, HealthyPortsGiveNoProblem) {
  EXPECT_EQ(read().health.ports.size(), 4);
  EXPECT_EQ(read().firmware.at("MT_1"), "28.39");
  EXPECT_THAT(judge_health(read().health, read().health), IsEmpty());
}

TEST_F(InfiniBand, ADownSlowOrInactivePortIsNamed) {
  set(1, "state", "1: DOWN");
  EXPECT_THAT(lines_of(judge_health(read().health)),
              ElementsAre("fault NIC mlx5_1 port 1: the link is down"));
  set(1, "state", "2: INIT");
  set(2, "rate", "200 Gb/sec (2X NDR)");
  EXPECT_THAT(lines_of(judge_health(read().health)),
              ElementsAre("fault NIC mlx5_1 port 1: the link is up but not active",
                          "fault NIC mlx5_2 port 1: the link runs at 200 Gb/s, and others at 400"));
}

TEST_F(InfiniBand, PortsThatWereNeverCabledAreNoFault) {
  set(1, "state", "1: DOWN");
  set(3, "state", "1: DOWN");
  EXPECT_THAT(lines_of(judge_health(read().health)), testing::Each(testing::StartsWith("note")));
  set(3, "counters/link_downed", "1");
  EXPECT_THAT(lines_of(judge_health(read().health)), Contains("fault NIC mlx5_3 port 1: the link is down"));
}

TEST_F(InfiniBand, AFlapOrErrorsDuringTheRunAreFaults) {
  const Health before = read().health;
  set(0, "counters/link_downed", "1");
  set(2, "counters/symbol_error", "507");
  EXPECT_THAT(lines_of(judge_health(read().health, before)),
              ElementsAre("fault NIC mlx5_0 port 1: the link went down during the run",
                          "fault NIC mlx5_2 port 1: the link had 500 errors during the run"));
}

TEST_F(InfiniBand, APortThatIsLostDuringTheRunIsAFaultWithoutAnyCounter) {
  const Health before = read().health;
  set(0, "state", "1: DOWN");
  set(1, "state", "1: DOWN");
  std::filesystem::remove_all(root_.path("sys/class/infiniband/mlx5_2"));
  EXPECT_THAT(
      lines_of(judge_health(read().health, before)),
      ElementsAre("fault NIC mlx5_0 port 1: the link is down", "fault NIC mlx5_1 port 1: the link is down",
                  "fault NIC mlx5_2 port 1: it vanished during the run"));
}

}  // namespace
}  // namespace sb::test
