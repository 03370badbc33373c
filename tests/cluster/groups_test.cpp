#include <fmt/core.h>

#include "tests/cluster/cluster_run.hpp"

namespace sb::test {
namespace {

class Groups : public ClusterRun {
 protected:
  void configure(const std::string& mode,
                 const std::string& more = "parameters: {streams: 1, duration: 0.4}") const {
    box_.write("config.yaml", fmt::format("superbench: {{benchmarks: {{tcp-bw: {{enable: true, {}, "
                                          "modes: [{{name: mpi, {}}}]}}}}}}\n",
                                          more, mode));
  }

  Finished run_with(const std::string& fault) {
    plant("even-links");
    plant(fault);
    const Finished run = box_.run(run_line);
    EXPECT_EQ(run.exit_code, 1) << run;
    EXPECT_THAT(nodes_with(Severity::Unverified), IsEmpty()) << run;
    return run;
  }
};

TEST_F(Groups, ASlowHostIsNamedAndNotItsGroup) {
  configure("pattern: {type: k-batch, batch: 4}");
  const Finished run = run_with("slow-host node6");
  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(6)) << run;
  EXPECT_THAT(run.out, testing::ContainsRegex("node6.*tcp-bw gave"));
  EXPECT_THAT(box_.read("out/mpi_pattern.txt"),
              testing::StartsWith("benchmark_name: tcp-bw pattern_type: k-batch\n"
                                  "node1,node2,node3,node4;node5,node6,node7,node8\n"));
}

TEST_F(Groups, ASlowLinkIsNamedAndNotItsEnds) {
  configure("pattern: {type: pair-wise}");
  const Finished run = run_with("slow-link node2 node7");
  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(2, 7)) << run;
  EXPECT_THAT(problems_of(2), HasSubstr("link between node2 and node7: tcp-bw gave"));
  EXPECT_THAT(summary(1), Contains(testing::Key("tcp-bw/slowest_6_0:131072_bw")));
}

TEST_F(Groups, AHungCollectiveNamesTheRankThatDidNotArrive) {
  box_.write("/run/late", "test $(hostname) = node3 && sleep 600; exec \"$@\"");
  configure("prefix: sh /run/late", "timeout: 10, parameters: {streams: 1, duration: 0.05}");
  const Finished run = run_with("even-links");
  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(3)) << run;
  EXPECT_THAT(problems_of(3), HasSubstr("did not arrive"));
  EXPECT_THAT(run.err, HasSubstr("waited for node3 rank 0"));
  EXPECT_EQ(summary(4).at("tcp-bw/return_code"), 0);
}

TEST_F(Groups, AHostThatDiesInATransferTakesNoPartnerWithIt) {
  plant("even-links");
  configure("node_num: all", "parameters: {streams: 1, duration: 2}");
  box_.start(run_line);
  ASSERT_TRUE(
      eventually([] { return !Sandbox().run("ip netns exec node1 ss -Htnp | grep sb-worker").out.empty(); }));
  plant("dead node1");
  const Finished run = box_.finish();

  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(1)) << run;
  EXPECT_THAT(nodes_with(Severity::Unverified), IsEmpty()) << run;
  EXPECT_GT(summary(2).at("tcp-bw/slowest_of_7_hosts_131072_bw"), 0);
}

}  // namespace
}  // namespace sb::test
