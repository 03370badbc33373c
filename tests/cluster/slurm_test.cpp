#include <fmt/core.h>

#include <cstdlib>

#include "os/files.hpp"
#include "tests/cluster/cluster_run.hpp"

namespace sb::test {
namespace {

const std::string examples = SB_SOURCE_DIR "/examples/slurm/";

/// Jobs work in /run/jobs, which all hosts see.
class Slurm : public ClusterRun {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/usr/sbin/slurmctld")) {
      GTEST_SKIP() << "Slurm is not installed";
    }
    setenv("SLURM_CONF", "/run/slurm/slurm.conf", 1);
    os::replace_file("/run/jobs/hosts", "");
  }

  /// The daemons live as long as this test's sandbox runs its line.
  void start_slurm(int nodes, const std::string& settings) {
    daemons_.start(fmt::format("{} {} {} && echo up && exec tail -f /dev/null",
                               shell_quoted(SB_SOURCE_DIR "/tests/cluster/start_slurm.sh"), nodes, settings));
    ASSERT_TRUE(daemons_.wait_for_text(".out", "up")) << daemons_.read(".err");
  }

  /// The example's check, which fails on node2 and cannot tell on node3.
  void set_up_check() {
    os::replace_file("/run/jobs/check.yaml", command_config({{"site", R"(parameters:
        {run: 'echo >>/run/jobs/checked; case $SB_NODE_NAME in node2) exit 9;; node3) exit 127;; esac'})"}}));
    const Finished made = box_.run(fmt::format(
        R"(sed 's|/etc/default/|/run/jobs/|g' {} >/run/jobs/check-node.sh; chmod +x /run/jobs/check-node.sh
           echo "export SLURM_CONF=$SLURM_CONF PATH=\$PATH:$(dirname $(command -v sb)) options='-c /run/jobs/check.yaml' results=/run/jobs/results" \
             >/run/jobs/sb-check-node)",
        shell_quoted(examples + "check-node.sh")));
    ASSERT_EQ(made.exit_code, 0) << made;
  }

  void expect_only_node2_drained() {
    const auto reasons = [&] { return box_.run("sinfo --noheader --list-reasons --format='%N %200E'").out; };
    EXPECT_TRUE(eventually([&] {
      return !reasons().empty() && box_.run("wc -l </run/jobs/checked; pgrep -x check-node.sh").out == "3\n";
    }));
    EXPECT_THAT(reasons(),
                testing::MatchesRegex("node2 sb: node2: command:site exited with status 9[^\n]*\n"));
  }

  Sandbox daemons_;
};

TEST_F(Slurm, TheBatchJobValidatesItsAllocationAndOutlivesANodeAndMpirun) {
  ASSERT_NO_FATAL_FAILURE(start_slurm(4, ""));
  os::replace_file("/run/jobs/config.yaml", command_config({{"burn", R"(parameters: {run:
      'echo $SB_NODE_NAME $(hostname) $SLURM_JOB_ID >>/run/jobs/began; until test -e /run/go; do sleep 0.2; done'})"}}));
  // Only Slurm leads to the hosts now.
  box_.run("pkill -x sshd");
  box_.start(fmt::format("cd /run/jobs; sbatch --nodes=4 {} -c config.yaml --host-timeout 7s",
                         shell_quoted(examples + "validate.sbatch")));
  ASSERT_EQ(box_.finish().exit_code, 0);
  const std::string log = "/run/jobs/slurm-1.out";
  ASSERT_TRUE(eventually([&] { return box_.run("wc -l </run/jobs/began").out == "4\n"; })) << box_.read(log);
  plant("dead node3");
  plant("mpirun-killed");
  ASSERT_TRUE(box_.wait_for_text(log, "node3: lost")) << box_.read(log);
  os::replace_file("/run/go", "");
  ASSERT_TRUE(box_.wait_for_text(log, "Verdict")) << box_.read(log);

  EXPECT_THAT(box_.read(log), HasSubstr("4 nodes: 1 faulty, 3 passed"));
  EXPECT_EQ(box_.run("sort /run/jobs/began").out,
            "node1 node1 1\nnode2 node2 1\nnode3 node3 1\nnode4 node4 1\n");
}

TEST_F(Slurm, TheHealthCheckDrainsOnlyAFaultyNodeAndSaysWhy) {
  ASSERT_NO_FATAL_FAILURE(set_up_check());
  ASSERT_NO_FATAL_FAILURE(
      start_slurm(3, "HealthCheckProgram=/run/jobs/check-node.sh HealthCheckInterval=3600"));
  expect_only_node2_drained();
}

TEST_F(Slurm, ThePrologDrainsOnlyAFaultyNodeAndKeepsTheJobOffIt) {
  ASSERT_NO_FATAL_FAILURE(set_up_check());
  ASSERT_NO_FATAL_FAILURE(start_slurm(3, "Prolog=/run/jobs/check-node.sh"));
  box_.run("cd /run/jobs; for node in node1 node2 node3; do sbatch -w $node --wrap 'hostname >>hosts'; done");
  expect_only_node2_drained();
  EXPECT_TRUE(eventually([&] { return box_.run("sort /run/jobs/hosts").out == "node1\nnode3\n"; }));
}

}  // namespace
}  // namespace sb::test
