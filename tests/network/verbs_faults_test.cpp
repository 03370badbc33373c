#include "tests/network/fake_verbs.hpp"
#include "tests/network/group.hpp"

namespace sb::test {
namespace {

using enum Outcome;
using enum FakeAdapter::Defect;
using testing::Each;
using testing::Pair;

class Fabric : public testing::Test {
 protected:
  void TearDown() override { fake_fabric() = {}; }

  /// Three hosts with an adapter each; b's has the defect.
  void run_with(FakeAdapter::Defect defect, std::map<std::string, std::string> arguments = {}) {
    fake_fabric().adapters = {{"mlx5_0"}, {"mlx5_1", false, defect}, {"mlx5_2"}};
    arguments.insert({{"ib_dev", "mlx5_$NODE_RANK"}, {"msg_size", "4K"}});
    group_.run("ib-traffic", arguments);
  }

  Group group_{3};
};

TEST_F(Fabric, NoAdapterIsNamedAsMissingHardware) {
  fake_fabric().adapters = {};
  for (const char* benchmark : {"ib-loopback", "ib-traffic"}) {
    Group group(1);
    group.run(benchmark);
    EXPECT_EQ(group.rank(0).done.return_code, return_code::no_hardware);
    EXPECT_THAT(group.problems(), HasSubstr("no InfiniBand or RoCE adapter was found"));
  }
}

TEST_F(Fabric, APortThatIsDownIsItsOwnHostsFault) {
  run_with(LinkDown);
  EXPECT_THAT(group_.outcomes(), ElementsAre(Passed, Failed, Passed));
  EXPECT_EQ(group_.rank(1).problem_text(), "mlx5_1: has no link: port 1 is 'down'\n");
  EXPECT_THAT(group_.metrics(), ElementsAre("ib_write_bw_4096_cpu-to-cpu_2_0:a_c:0"));
}

TEST_F(Fabric, AnAdapterThatReachesNobodyIsBlamedAndItsPartnersAreNot) {
  run_with(CutOff);
  EXPECT_THAT(group_.outcomes(), ElementsAre(Passed, Failed, Passed));
  EXPECT_THAT(group_.rank(1).problem_text(), AllOf(HasSubstr("mlx5_1: reached none of its 2 partners"),
                                                   HasSubstr("retry counter exceeded")));
  EXPECT_THAT(group_.metrics(), ElementsAre("ib_write_bw_4096_cpu-to-cpu_2_0:a_c:0"));
}

TEST_F(Fabric, ASlowAdapterIsBlamedAndItsPartnersAreNot) {
  fake_fabric().adapters = {{"n0"}, {"n1"}, {"n2", false, Slow}, {"n3"}};
  Group four(4);
  four.run("ib-traffic", {{"ib_dev", "$NODE_RANK"}, {"msg_size", "64K"}, {"slow_below", "10"}});
  EXPECT_THAT(four.outcomes(), ElementsAre(Passed, Passed, Failed, Passed));
  EXPECT_THAT(four.problems(),
              testing::ContainsRegex("^n2: gave 0.00[0-9]+ GB/s or less with several partners where"));
  EXPECT_EQ(four.metrics().size(), 6);
}

TEST_F(Fabric, AnAdapterThatOnlyFailsIsGivenUp) {
  fake_fabric().adapters = {{"n0", false, CutOff}, {"n1"}, {"n2"}, {"n3"}, {"n4"}, {"n5"}};
  Group six(6);
  six.run("ib-traffic", {{"ib_dev", "$NODE_RANK"}, {"msg_size", "64"}});
  EXPECT_THAT(six.outcomes(), ElementsAre(Failed, Passed, Passed, Passed, Passed, Passed));
  EXPECT_THAT(six.rank(0).problem_text(), HasSubstr("reached none of its 3 partners"));
  EXPECT_THAT(six.problems(), HasSubstr("was not measured with a n0"));
  EXPECT_EQ(six.metrics().size(), 10);
}

TEST_F(Fabric, ALinkThatFailsOneWayIsNamedAtBothEnds) {
  run_with(Silent, {{"timeout", "2"}});
  EXPECT_THAT(group_.outcomes(), ElementsAre(Failed, Failed, Passed));
  EXPECT_EQ(group_.rank(0).problem_text(),
            "link from b mlx5_1 to a mlx5_0: failed: no message arrived for 2 s\n");
}

TEST_F(Fabric, WritesThatCompleteWithoutArrivingAreWrongData) {
  run_with(LosesData);
  EXPECT_THAT(group_.rank(1).problem_text(),
              HasSubstr("link from c mlx5_2 to b mlx5_1: delivered wrong data: byte 0"));
}

TEST_F(Fabric, TooLittleLockedMemoryIsNoFault) {
  run_with(NoLockedMemory);
  EXPECT_THAT(group_.outcomes(), ElementsAre(Passed, NotRun, Passed));
  EXPECT_THAT(group_.rank(1).problem_text(), HasSubstr("ulimit -l"));
}

TEST_F(Fabric, RoceTakesTheMostRoutableGidUnlessToldWhich) {
  Group(1).run("ib-loopback", {{"msg_size", "1K"}});
  EXPECT_EQ(fake_fabric().gid_used, -1);
  fake_fabric().adapters = {{"roce", true}};
  Group(1).run("ib-loopback", {{"msg_size", "1K"}});
  EXPECT_EQ(fake_fabric().gid_used, 3);
  Group(1).run("ib-loopback", {{"msg_size", "1K"}, {"gid_index", "1"}});
  EXPECT_EQ(fake_fabric().gid_used, 1);
}

TEST_F(Fabric, AllMeansEachAdapterWithALinkInNaturalOrder) {
  fake_fabric().adapters = {{"mlx5_10"}, {"mlx5_2", false, LinkDown}, {"mlx5_1"}, {"mlx5_0", true}};
  Group alone(1);
  alone.run("ib-loopback", {{"ib_index", "all"}, {"msg_size", "1K"}});
  EXPECT_THAT(alone.metrics(), ElementsAre("ib_write_bw_1024:0", "ib_write_bw_1024:2"));
  EXPECT_EQ(alone.problems(), "mlx5_2: was left out: it has no link\n");

  Group pair(2);
  pair.run("ib-traffic", {{"ib_dev", "all"}, {"msg_size", "1K"}});
  EXPECT_THAT(pair.metrics(),
              ElementsAre("ib_write_bw_1024_cpu-to-cpu_0_0:a_b:0", "ib_write_bw_1024_cpu-to-cpu_0_0:a_b:2"));
}

TEST_F(Fabric, WithoutASizeAllAreMeasured) {
  Group alone(1);
  alone.run("ib-loopback", {{"iters", "2"}});
  EXPECT_THAT(alone.metrics(),
              AllOf(testing::SizeIs(23), Contains("ib_write_bw_2:0"), Contains("ib_write_bw_8388608:0")));

  Group pair(2);
  pair.run("ib-traffic", {{"msg_size", "0"}, {"iters", "2"}});
  ASSERT_THAT(pair.metrics(), ElementsAre("ib_write_bw_0_cpu-to-cpu_0_0:a_b:0"));
  EXPECT_GT(pair.rank(0).readings.begin()->second.evidence->bytes_processed, 2 * 2);
}

TEST_F(Fabric, ARankBeyondTheListOfAdaptersSaysSo) {
  Group group(1);
  group.rank(0).position.local_rank = 2;
  group.variables["IB_DEVICES"] = "0,1";
  group.run("ib-loopback");
  EXPECT_THAT(group.problems(), HasSubstr("IB_DEVICES=0,1 has no item for rank 2"));
}

class GpuMemory : public Fabric {
 protected:
  void run(std::map<std::string, std::string> arguments) {
    arguments.insert({{"ib_dev", "$NODE_RANK"}, {"gpu_dev", "$NODE_RANK"}, {"msg_size", "100"}});
    pair_.run("ib-traffic", arguments);
  }

  Group pair_{2};
};

TEST_F(GpuMemory, EveryCommandRunsWithoutTheCpuTouchingIt) {
  run({{"command", "ib_write_bw ib_read_bw ib_send_bw ib_write_lat ib_read_lat ib_send_lat"}});
  EXPECT_THAT(pair_.metrics(), AllOf(testing::SizeIs(6), Each(HasSubstr("gpu-to-gpu")))) << pair_.problems();
  EXPECT_THAT(fake_fabric().gpu_registered, ElementsAre(Pair("mlx5_10", 1), Pair("mlx5_2", 0)));
}

TEST_F(GpuMemory, TheDirectionNamesTheClientFirstAlsoWhenBothSend) {
  run({{"direction", "gpu-to-cpu"}, {"bidirectional", "true"}});
  EXPECT_THAT(pair_.outcomes(), Each(Passed));
  EXPECT_THAT(fake_fabric().gpu_registered, ElementsAre(Pair("mlx5_10", 1)));
}

TEST_F(GpuMemory, ADmaBufStandsInForPeerMemory) {
  fake_fabric().has_peer_memory = false;
  run({});
  EXPECT_THAT(pair_.outcomes(), Each(Passed));

  fake_fabric().has_dma_buf = false;
  run({});
  EXPECT_THAT(pair_.outcomes(), Each(NotRun));
  EXPECT_THAT(pair_.problems(), HasSubstr("nvidia-peermem"));
}

TEST_F(GpuMemory, AMissingGpuIsNeverReplacedByHostMemory) {
  fake_fabric().gpus = 1;
  run({});
  EXPECT_THAT(pair_.outcomes(), Each(NotRun));
  EXPECT_THAT(pair_.metrics(), IsEmpty());
  EXPECT_THAT(pair_.rank(1).problem_text(), HasSubstr("invalid device ordinal"));
}

}  // namespace
}  // namespace sb::test
