#include <fmt/core.h>

#include "os/files.hpp"
#include "os/install_tree.hpp"
#include "tests/cluster/cluster_run.hpp"

namespace sb::test {
namespace {

/// The hosts have stand_in_docker.sh, and its registry has the images `sb` and `empty`.
class Containers : public ClusterRun {
 protected:
  void SetUp() override {
    const Finished finished =
        box_.run(fmt::format("mkdir -p /run/bin /run/scratch /run/images/empty && ln -s {} /run/images/sb && "
                             "cp {} /run/bin/docker && echo 'open sesame' >/run/registry-password",
                             shell_quoted(os::install_root().string()),
                             shell_quoted(SB_SOURCE_DIR "/tests/cluster/stand_in_docker.sh")));
    ASSERT_EQ(finished.exit_code, 0) << finished;
  }

  /// No program's name or arguments hold the password.
  static bool is_hidden_from_ps() { return Sandbox().run("pgrep -f 'open sesam[e]'").exit_code == 1; }
};

TEST_F(Containers, TheWorkRunsInTheImageAndHostsWithoutItAreNamed) {
  box_.write("config.yaml", command_config({{"inside", R"(modes: [{name: mpi, node_num: all}], parameters:
      {run: 'test $SB_ROOT = /opt/sb && grep -q sb-keeper /proc/1/comm && echo "{\"extra\": $EXTRA}"'})"}}));
  const Finished deployed = box_.run("sb deploy -l 'node[1-7]' -i sb");
  ASSERT_EQ(deployed.exit_code, 0) << deployed;
  EXPECT_THAT(box_.run("sb deploy -l node8 -i sb --no-image-pull").err, HasSubstr("No such image"));
  EXPECT_THAT(box_.run("sb deploy -l node8 -i empty").err,
              HasSubstr("node8: the image has no sb in /opt/sb"));

  const Finished run = box_.run(std::string(run_line) + " -i sb --docker-args=--env=EXTRA=5");
  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_EQ(summary(7), (Metrics{{"command:inside/extra", 5}, {"command:inside/return_code", 0}})) << run;
  EXPECT_THAT(nodes_with(Severity::Unverified), ElementsAre(8));
  EXPECT_THAT(problems_of(8), HasSubstr("No such image: sb"));
}

TEST_F(Containers, ThisMachineAloneGetsOneOnlyWhenAsked) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'echo $SB_ROOT >>/run/roots'}"}}));
  const Finished run = box_.run(R"(PATH=/run/bin:$PATH; sb deploy --host-list localhost -i sb &&
      sb run -c config.yaml -i sb && sb run -c config.yaml -i sb --no-docker)");
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(os::read_attribute("/run/roots"), "/opt/sb\n" + os::install_root().string());
}

TEST_F(Containers, TheBurnInOutlivesMpirunAndNoContainerOutlivesTheRun) {
  ASSERT_EQ(box_.run("sb deploy -l 'node[1-8]' -i sb").exit_code, 0);
  start_burn_in(std::string(run_line) + " -i sb");
  plant("mpirun-killed");
  wait_for_log("mpirun ended");
  const Finished run = end_burn_in();

  EXPECT_EQ(run.exit_code, 0) << run;
  for (int node = 1; node <= hosts; ++node) {
    expect_complete(node);
  }
  EXPECT_TRUE(eventually([] { return Sandbox().run("pgrep -x unshare -r D,R,S,T").exit_code == 1; }));
}

TEST_F(Containers, APasswordIsOnNoCommandLineAndInNoFileOrMessage) {
  const std::string deploy = "sb deploy -l node1 -i registry.test/sb --host-timeout 5s ";
  EXPECT_THAT(box_.run(deploy).err, HasSubstr("pull access denied"));
  const Finished refused =
      box_.run(deploy + "--docker-username other --docker-password-stdin </run/registry-password");
  EXPECT_THAT(refused.err, HasSubstr("*** is not the password of other")) << refused;

  // The pull is silent for longer than a host may be.
  os::replace_file("/run/slow-pull", "7");
  os::replace_file("/run/docker.log", "");
  const std::string login =
      R"sh(--docker-username tester --docker-password "$(cat /run/registry-password)")sh";
  box_.start("exec " + deploy + login);
  ASSERT_TRUE(
      eventually([] { return os::read_attribute("/run/docker.log")->find("pull") != std::string::npos; }));
  EXPECT_TRUE(is_hidden_from_ps());
  const Finished deployed = box_.finish();
  EXPECT_EQ(deployed.exit_code, 0) << deployed;

  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  const Finished run =
      box_.run("sb run -l node1 -c config.yaml --output-dir out -i registry.test/sb " + login);
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(box_.run("grep -rl sesame out /run/docker.log; ssh node1 grep -rl sesame /run/front").out, "");
  EXPECT_EQ(box_.run("sb run --resume out").exit_code, 0);
}

}  // namespace
}  // namespace sb::test
