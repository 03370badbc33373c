// Runs under with_hosts.sh, which provides node1 to node10.

#include <fmt/core.h>

#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {
namespace {

using testing::Key;

class Hosts : public testing::Test {
 protected:
  /// Runs one entry on the first few hosts.
  Finished run(int hosts, const std::string& benchmark, const std::string& entry) {
    std::string list;
    for (int node = 1; node <= hosts; ++node) {
      list += fmt::format("node{},", node);
    }
    benchmark_ = benchmark;
    box_.write("config.yaml",
               fmt::format("superbench: {{benchmarks: {{{}: {{enable: true, {}}}}}}}", benchmark, entry));
    return box_.run(fmt::format("rm -rf out; exec sb run -l {} -c config.yaml --output-dir out", list));
  }

  /// Without the benchmark's name in front.
  Metrics figures(int node) const {
    Metrics found;
    for (const auto& [name, value] :
         box_.metrics(fmt::format("out/nodes/node{}/results-summary.json", node))) {
      found[name.substr(benchmark_.size() + 1)] = value;
    }
    return found;
  }

  /// Makes a change to the network that lasts until the test ends. `command` has `{}` for add or delete.
  void plant(const std::string& command) {
    const Finished added =
        box_.run(fmt::format(fmt::runtime("PATH=$PATH:/usr/sbin:/sbin; " + command), "add"));
    ASSERT_EQ(added.exit_code, 0) << added;
    undo_.push_back(fmt::format(fmt::runtime("PATH=$PATH:/usr/sbin:/sbin; " + command), "delete"));
  }

  /// The front end still reaches it.
  void cut_off_node3() { plant("ip -n node3 route {} blackhole 10.77.1.0/24"); }

  void TearDown() override {
    for (const std::string& command : undo_) {
      box_.run(command);
    }
    EXPECT_TRUE(
        eventually([&] { return box_.run("pgrep -x 'sb-gpcnet|orted|mpirun' -r D,R,S,T").out.empty(); }));
  }

  Sandbox box_;
  std::string benchmark_;
  std::vector<std::string> undo_;
};

TEST_F(Hosts, ALinkThatIsSlowOneWayShowsInThatDirection) {
  plant("tc -n node2 qdisc {} dev eth0 root tbf rate 40mbit burst 32k limit 8m");
  const Finished finished = run(2, "tcp-bw", "parameters: {duration: 0.5, streams: 1}");

  const Metrics found = figures(1);
  ASSERT_EQ(found.at("return_code"), 0) << finished;
  EXPECT_LT(found.at("link_131072_bw_0_0:node2_node1:0"), 0.0075);
  EXPECT_GT(found.at("link_131072_bw_1_0:node1_node2:0"), 0.0075);
}

TEST_F(Hosts, AHostThatSendsSlowlyIsTheOnlyOneAtFault) {
  plant("tc -n node2 qdisc {} dev eth0 root tbf rate 20mbit burst 32k limit 8m");
  const Finished finished = run(3, "tcp-bw", "parameters: {time_cap: 0.1, streams: 1, slow_below: 5}");

  EXPECT_THAT(finished.out, testing::ContainsRegex("node2: tcp-bw gave [0-9.]+ GB/s or less")) << finished;
  EXPECT_THAT(finished.out, HasSubstr("1 faulty, 2 passed"));
}

TEST_F(Hosts, AHostThatIsCutOffIsTheOnlyOneAtFault) {
  cut_off_node3();
  const Finished finished = run(3, "tcp-bw", "parameters: {duration: 0.01, timeout: 2}");

  EXPECT_EQ(finished.exit_code, 1) << finished;
  EXPECT_THAT(finished.out, HasSubstr("reached none of its 2 partners"));
  EXPECT_EQ(figures(3).at("return_code"), 32);
  EXPECT_EQ(figures(2).at("return_code"), 0);
  EXPECT_EQ(figures(1).at("return_code"), 0);
  EXPECT_THAT(figures(1), AllOf(Contains(Key("link_131072_bw_0_0:node2_node1:0")),
                                Not(Contains(Key(HasSubstr("node3"))))));
}

TEST_F(Hosts, EachHostConnectsToAllWithoutBeingToldWhichTheyAre) {
  const Finished finished = run(3, "tcp-connectivity", "parameters: {count: 3}");

  ASSERT_EQ(finished.exit_code, 0) << finished;
  const Metrics found = figures(2);
  EXPECT_EQ(found.size(), 1 + 3 * 6);
  EXPECT_EQ(found.at("node3_successed_count"), 3);
  EXPECT_EQ(found.at("node3_success_rate"), 100);
  EXPECT_GT(found.at("node3_time_min"), 0);
  EXPECT_LE(found.at("node3_time_avg"), found.at("node3_time_max"));
}

TEST_F(Hosts, AHostThatNobodyConnectsToIsTheOnlyOneAtFault) {
  cut_off_node3();
  const Finished finished = run(3, "tcp-connectivity", "parameters: {count: 1, timeout: 1}");

  EXPECT_THAT(finished.out, HasSubstr("was reached by none of the 2 other hosts")) << finished;
  EXPECT_EQ(figures(3).at("return_code"), 32);
  EXPECT_EQ(figures(1).at("return_code"), 0);
  EXPECT_EQ(figures(1).at("node3_failed_count"), 1);
  EXPECT_FALSE(figures(1).contains("node3_time_avg"));
}

TEST_F(Hosts, AListedHostThatRefusesNeverPasses) {
  box_.write("hosts", "node1\nlocalhost\n");
  const auto connect = [&](int port) {
    return box_.run(fmt::format(
        "echo 'superbench: {{benchmarks: {{tcp-connectivity: {{enable: true, modes: [{{name: local}}], "
        "parameters: "
        "{{hostfile: {}, port: {}}}}}}}}}' >config.yaml; exec sb run -c config.yaml --output-dir out{}",
        box_.path("hosts").string(), port, port));
  };
  const Finished some = connect(22);
  EXPECT_EQ(some.exit_code, 2) << some;
  EXPECT_THAT(some.out,
              AllOf(HasSubstr("connection to localhost port 22"), HasSubstr("failed 10 of 10 times"),
                    HasSubstr("refused"), Not(HasSubstr("connection to node1"))));
  EXPECT_EQ(connect(23).exit_code, 1);
}

TEST_F(Hosts, AnAdapterThatAContainerCannotOpenIsNotTakenForAbsent) {
  const Finished finished = box_.run(
      "unshare --mount sh -c 'mount -t tmpfs tmpfs /sys/class && mkdir -p /sys/class/infiniband/mlx5_0 && "
      "exec sb run -C superbench.enable=ib-loopback --output-dir out'");
  EXPECT_EQ(finished.exit_code, 2) << finished;
  EXPECT_THAT(finished.out, HasSubstr("/dev/infiniband or a provider is missing"));
}

/// More ranks than cores must not spin.
std::string gpcnet_entry(int ranks, const std::string& fault = "none", int timeout = 60) {
  return fmt::format(
      "modes: [{{name: mpi, proc_num: {}, env: {{OMPI_MCA_mpi_yield_when_idle: 1, LD_PRELOAD: {}, "
      "SB_TEST_FAULT: {}}}}}], "
      "parameters: {{duration: 0.01, timeout: {}}}",
      ranks, SB_FAULTY_MPI, fault, timeout);
}

TEST_F(Hosts, GpcnetNeedsNoSshBetweenHosts) {
  plant("ip -n node1 rule {} ipproto 6 dport 22 prohibit");
  const Finished finished = run(3, "gpcnet-network-test", gpcnet_entry(2));

  ASSERT_EQ(finished.exit_code, 0) << finished;
  for (const char* test :
       {"rr_two-sided_lat", "rr_get_lat", "rr_two-sided_bw", "rr_put_bw", "rr_two-sided+sync_bw",
        "nat_two-sided_bw", "multiple_allreduce_time", "multiple_alltoall_bw"}) {
    EXPECT_GT(figures(1).at(fmt::format("{}_avg", test)), 0);
    EXPECT_GT(figures(1).at(fmt::format("{}_99%", test)), 0);
  }
}

TEST_F(Hosts, GpcnetFindsAMissingByteAndAWrongSum) {
  const Finished cut_short = run(2, "gpcnet-network-test", gpcnet_entry(1, "short"));
  EXPECT_THAT(cut_short.out, HasSubstr("got wrong data in rr_two-sided_lat: byte 7")) << cut_short;
  EXPECT_THAT(figures(1), ElementsAre(testing::Pair("return_code", 3)));

  const Finished miscounted = run(2, "gpcnet-network-test", gpcnet_entry(1, "sum"));
  EXPECT_THAT(miscounted.out, HasSubstr("got wrong data in multiple_allreduce_time")) << miscounted;
  EXPECT_EQ(figures(2).at("return_code"), 3);
}

TEST_F(Hosts, GpcnetKeepsItsFiguresAfterACrashAndEndsAHang) {
  const Finished crashed = run(2, "gpcnet-network-test", gpcnet_entry(1, "crash"));
  EXPECT_THAT(crashed.out, HasSubstr("could not finish: mpirun exited")) << crashed;
  EXPECT_THAT(figures(1), AllOf(Contains(Key("rr_two-sided_bw_avg")), Not(Contains(Key("rr_put_bw_avg")))));

  const Finished hung = run(2, "gpcnet-network-test", gpcnet_entry(1, "hang", 2));
  EXPECT_EQ(hung.exit_code, 2);
  EXPECT_THAT(hung.out, HasSubstr("made no progress for 2 s")) << hung;
}

TEST_F(Hosts, GpcnetNamesTheHostWhoseDaemonDoesNotStart) {
  box_.run("mkdir /run/broken1 && ln -s /bin/false /run/broken1/orted");
  const Finished finished = run(2, "gpcnet-network-test",
                                "modes: [{name: mpi, env: {PATH: '/run/broken$NODE_RANK:/usr/bin:/bin'}}]");
  EXPECT_THAT(finished.out, HasSubstr("orted on node2 exited with status 1")) << finished;
}

TEST_F(Hosts, TheCongestorsCheckTheirDataToo) {
  const Finished finished = run(10, "gpcnet-network-load-test", gpcnet_entry(1, "congestor"));
  EXPECT_THAT(finished.out, HasSubstr("got wrong data in alltoall congestor")) << finished;
  EXPECT_THAT(figures(1), ElementsAre(Key("return_code")));
}

TEST_F(Hosts, TheLoadTestNeedsTenHosts) {
  EXPECT_THAT(run(2, "gpcnet-network-load-test", gpcnet_entry(1)).out, HasSubstr("at least 10 hosts"));

  const Finished finished = run(10, "gpcnet-network-load-test", gpcnet_entry(1));
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(figures(1), ElementsAre(Key("multiple_allreduce_x_99%"), Key("multiple_allreduce_x_avg"),
                                      Key("return_code"), Key("rr_two-sided+sync_bw_x_99%"),
                                      Key("rr_two-sided+sync_bw_x_avg"), Key("rr_two-sided_lat_x_99%"),
                                      Key("rr_two-sided_lat_x_avg")));
}

}  // namespace
}  // namespace sb::test
