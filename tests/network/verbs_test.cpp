// Needs two adapters that reach each other: those of fake_verbs.cpp, or those of with_soft_roce.sh.

#include "benchmarks/network/verbs/adapters.hpp"
#include "tests/network/group.hpp"

namespace sb::test {
namespace {

using enum Outcome;
using testing::Each;

class EachCommand : public testing::TestWithParam<std::string> {
 protected:
  void run(std::map<std::string, std::string> arguments) {
    arguments.insert({{"command", GetParam()}, {"ib_dev", "$NODE_RANK"}, {"timeout", "60"}});
    group_.run("ib-traffic", arguments);
  }

  Group group_{2};
};

TEST_P(EachCommand, MovesDataBetweenTwoAdapters) {
  run({{"msg_size", "1 200 70001"}, {"iters", "3"}});

  ASSERT_THAT(group_.outcomes(), Each(Passed)) << group_.problems();
  EXPECT_EQ(group_.metrics().size(), 3);
  const Reading& reading = group_.rank(0).readings.at(GetParam() + "_70001_cpu-to-cpu_0_0:a_b:0");
  const Quality& quality = reading.evidence->quality;
  EXPECT_EQ(quality.iterations, 3);
  const double each = quality.seconds / 3;
  const double latency = each * 1e6 / (GetParam() == "ib_read_lat" ? 1 : 2);
  EXPECT_NEAR(reading.value, GetParam().ends_with("bw") ? 70001 / each / 1e9 : latency, reading.value * 1e-5);
}

TEST_P(EachCommand, TheEndThatGetsTheDataChecksIt) {
  const int receiver = GetParam().starts_with("ib_read") ? 1 : 0;
  group_.rank(receiver).plant_fault = flip_last_bit;
  run({{"msg_size", "4K"}});

  EXPECT_EQ(group_.rank(receiver).done.return_code, return_code::bad_result);
  EXPECT_THAT(group_.problems(),
              AllOf(HasSubstr("link from b "), HasSubstr("delivered wrong data: byte 409")));
  EXPECT_THAT(group_.metrics(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Verbs, EachCommand,
                         testing::Values("ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_write_lat",
                                         "ib_read_lat", "ib_send_lat"),
                         [](const auto& each) { return each.param; });

TEST(IbTraffic, BothWaysAtOnceGiveOneFigure) {
  Group group(2);
  group.run("ib-traffic",
            {{"ib_dev", "$NODE_RANK"}, {"bidirectional", "true"}, {"msg_size", "16K"}, {"iters", "10"}});

  ASSERT_THAT(group.metrics(), ElementsAre("ib_write_bw_16384_cpu-to-cpu_0_0:a_b:0")) << group.problems();
  EXPECT_EQ(group.rank(0).readings.begin()->second.evidence->bytes_processed, 2 * 10 * 16384);
}

TEST(IbTraffic, AHostWithoutTheAdapterCostsTheOthersNothing) {
  Group group(3);
  group.run("ib-traffic", {{"ib_dev", "$((NODE_RANK*NODE_RANK*NODE_RANK))"}, {"msg_size", "4K"}});

  EXPECT_THAT(group.outcomes(), ElementsAre(Passed, Passed, NotRun));
  EXPECT_THAT(group.metrics(), ElementsAre("ib_write_bw_4096_cpu-to-cpu_1_0:a_b:0"));
  EXPECT_THAT(group.rank(2).problem_text(), HasSubstr("there is no RDMA adapter '8'; this host has "));
  EXPECT_THAT(group.rank(0).problem_text(), HasSubstr("was not measured with c"));
}

TEST(IbTraffic, RanksTakeTheirAdaptersFromAList) {
  Group group(2, 2);
  group.variables["IB_DEVICES"] = "1," + network::indexed_adapters(network::find_adapters()).front().name;
  group.run("ib-traffic", {{"set_ib_devices", "true"}, {"msg_size", "4K"}});

  EXPECT_THAT(group.metrics(),
              ElementsAre("ib_write_bw_4096_cpu-to-cpu_0_0:a_b:0", "ib_write_bw_4096_cpu-to-cpu_0_0:a_b:1"))
      << group.problems();
}

TEST(IbLoopback, MetricsEndWithTheAdaptersIndex) {
  for (const std::string& devices :
       {std::string("1"), network::indexed_adapters(network::find_adapters())[1].name}) {
    Group group(1);
    group.variables = {{"IB_DEVICES", devices}, {"NUMA_NODES", "0"}};
    group.run("ib-loopback", {{"commands", "write read send"}, {"msg_size", "8K"}});
    EXPECT_THAT(group.metrics(), ElementsAre("ib_read_bw_8192:1", "ib_send_bw_8192:1", "ib_write_bw_8192:1"))
        << group.problems();
  }
}

TEST(IbLoopback, AGidThatIsNotThereIsNoFault) {
  Group group(1);
  group.run("ib-loopback", {{"gid_index", "200"}});
  EXPECT_THAT(group.outcomes(), ElementsAre(NotRun));
  EXPECT_THAT(group.problems(), HasSubstr("has no GID 200"));
}

}  // namespace
}  // namespace sb::test
