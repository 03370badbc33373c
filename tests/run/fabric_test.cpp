#include <fmt/core.h>

#include "run/fabric.hpp"
#include "tests/run/simulation.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

/// Two leaves under one spine, which all have the same description. Hosts 0 and 1 are on the first leaf, and
/// 2 and 3 on the second. Host `n` has the GUID `a<n>`.
class TwoLeaves : public testing::Test {
 protected:
  TwoLeaves() {
    std::string dump =
        "# Topology file\r\nSwitch\t40 \"S-000000000000000f\"\t\t# \"Quantum\" base port 0 lid 1\r\n";
    std::string ibstat = "\xef\xbb\xbf";
    for (int leaf = 0; leaf < 2; ++leaf) {
      dump += fmt::format(
          "Switch\t40 \"S-00000000000000e{}\"\t\t# \"Quantum\" base port 0 lid 2\n"
          "[40]\t\"S-000000000000000f\"[{}]\t\t# \"Quantum\" lid 1 4xHDR\n\n",
          leaf, leaf + 1);
    }
    for (int host = 0; host < 4; ++host) {
      dump += fmt::format(
          "sysimgguid=0xa{0}\nCa\t1 \"H-00000000000000b{0}\"\t\t# \"machine{0} mlx5_0\"\n"
          "[1](b{0}) \t\"S-00000000000000e{1}\"[{0}]\t\t# lid 9 lmc 0 \"Quantum\" lid 2 4xHDR\n\n",
          host, host / 2);
      ibstat += fmt::format("VM_hostname node{0}\r\n0000000000000000\r\n00000000000000A{0}\r\n", host);
    }
    box_.write("dump", dump);
    box_.write("ibstat", ibstat);
  }

  std::vector<Round> rounds(const std::vector<std::string>& hosts, int min_distance, int max_distance) const {
    return topo_aware(read_ibnetdiscover(box_.path("dump")), read_ibstat(box_.path("ibstat")), hosts,
                      min_distance, max_distance);
  }

  Sandbox box_;
};

TEST_F(TwoLeaves, EachDistanceIsARound) {
  EXPECT_EQ(rounds({"node0", "node1", "node2", "node3"}, 2, 6),
            (std::vector<Round>{{{0, 1}, {2, 3}}, {{0, 2}, {1, 3}}}));
  EXPECT_EQ(rounds({"node3", "elsewhere", "node1"}, 2, 6), (std::vector<Round>{{{2, 0}}}));
  EXPECT_THAT(rounds({"node0", "node1"}, 3, 6), IsEmpty());
}

TEST_F(TwoLeaves, AHostThatThePatternLeavesOutIsMeasuredAfterIt) {
  const Pattern pattern{
      .type = PatternType::TopoAware, .ibnetdiscover = box_.path("dump"), .ibstat = box_.path("ibstat")};
  const Plan plan = plan_of(5, {step_of(Grouping::AcrossHosts, pattern, "tcp-bw")});
  Simulation run(plan, {.fabrics = prepare_patterns(plan)});
  run.play(Network{});
  EXPECT_EQ(run.nodes[3].results.size(), 2);
  EXPECT_TRUE(run.has_passed(4, 0));
}

TEST_F(TwoLeaves, WithoutAnIbstatFileTheHostsOwnGuidsServe) {
  box_.write("sys/mlx5_0/sys_image_guid", "0000:0000:0000:00a2\n");
  const Hello first{.adapter_guids = adapter_guids(box_.path("sys"))};
  const Hello second{.adapter_guids = {"00000000000000a0"}};
  const Plan plan = plan_of(2, {step_of(Grouping::AcrossHosts, Pattern{.type = PatternType::TopoAware,
                                                                       .ibnetdiscover = box_.path("dump")})});
  EXPECT_EQ(planned_rounds(plan.steps[0],
                           std::vector<Site>{{0, plan.hosts[0], plan.hosts[0], first},
                                             {1, plan.hosts[1], plan.hosts[1], second}},
                           prepare_patterns(plan)),
            (std::vector<Round>{{{1, 0}}}));
}

TEST_F(TwoLeaves, TheWrongFileIsRefused) {
  EXPECT_THAT(input_error_of([&] { read_ibnetdiscover(box_.path("ibstat")); }),
              HasSubstr("ibstat: has no Switch"));
  box_.write("ibstat", "\n00000000000000a1\n");
  EXPECT_THAT(input_error_of([&] { read_ibstat(box_.path("ibstat")); }),
              HasSubstr("ibstat:2: a GUID comes before"));
}

}  // namespace
}  // namespace sb::test
