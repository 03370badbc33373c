#include <fmt/core.h>

#include <csignal>

#include "os/files.hpp"
#include "tests/cluster/cluster_run.hpp"

namespace sb::test {
namespace {

using Faults = ClusterRun;

TEST_F(Faults, HostsThatRefuseOrAreSilentAtLaunchCostNoOtherItsResults) {
  box_.write("config.yaml",
             command_config({{"own", "parameters: {run: 'true'}"},
                             {"all", R"(modes: [{name: mpi}], parameters: {run: 'test $NNODES = 6'})"}}));
  plant("dead node1");
  plant("frozen node5");
  const Finished run = box_.run(run_line);
  plant("thawed node5");

  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_THAT(nodes_with(Severity::Unverified), ElementsAre(1, 5));
  EXPECT_THAT(problems_of(1), AllOf(HasSubstr("never reached"), HasSubstr("refused")));
  EXPECT_THAT(problems_of(5), AllOf(HasSubstr("never reached"), HasSubstr("no answer")));
  EXPECT_EQ(summary(8), (Metrics{{"command:own/return_code", 0}, {"command:all/return_code", 0}}));
}

TEST_F(Faults, AProbeThatIsKilledSaysNothingOfItsHost) {
  box_.write("config.yaml", command_config({{"own", "parameters: {run: 'true'}"}}));
  plant("frozen node1");
  box_.start("exec sb run -l 'node[1-8]' -c config.yaml --output-dir out");
  ASSERT_TRUE(box_.wait_for_text("out/sb-run.log", "node8: command:own rank 0 passed"));
  Sandbox().run("pkill -KILL -f '^mpirun .* probe$'");
  plant("thawed node1");
  const Finished run = box_.finish();
  EXPECT_EQ(run.exit_code, 0) << run;
}

TEST_F(Faults, MpirunsThatRaceForTheirSessionFolderLoseNoHost) {
  // The launch and the first probe lose the race.
  box_.write("mpirun", R"(#!/bin/sh
echo >>tries
test $(wc -l <tries) -le 2 || exec /usr/bin/mpirun "$@"
echo 'A call to mkdir was unable to create the desired directory:' >&2; exit 1
)");
  const Finished deployed = box_.run("chmod +x mpirun; PATH=$PWD:$PATH sb deploy -l node1");
  EXPECT_EQ(deployed.exit_code, 0) << deployed;
}

TEST_F(Faults, AHostThatAnswersProbesAndNotMpiIsGivenUp) {
  box_.write("config.yaml", command_config({{"own", "parameters: {run: 'true'}"}}));
  plant("mpi-blocked node2");
  const Finished run = box_.run(run_line);
  plant("dead node2");

  EXPECT_THAT(nodes_with(Severity::Unverified), ElementsAre(2)) << run;
  EXPECT_THAT(problems_of(2), HasSubstr("MPI does not get through"));
  EXPECT_EQ(summary(3).at("command:own/return_code"), 0);
}

TEST_F(Faults, HostsThatDieFreezeOrAreCutOffRestartNoOthersBurnIn) {
  ASSERT_NO_FATAL_FAILURE(start_burn_in());
  plant("dead node1");
  plant("frozen node3");
  plant("cut-off node4");
  plant("supervisor-killed node6");
  plant("supervisor-frozen node7");
  for (const int node : {1, 3, 4, 6, 7}) {
    wait_for_log(fmt::format("node{}: lost", node));
  }
  plant("dead node3");
  plant("thawed node7");
  const Finished run = end_burn_in();

  EXPECT_EQ(run.exit_code, 1) << run;
  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(1, 3, 4, 6, 7));
  EXPECT_THAT(problems_of(1), HasSubstr("refused"));
  EXPECT_THAT(problems_of(3), HasSubstr("no answer"));
  EXPECT_THAT(problems_of(6), HasSubstr("supervisor is gone"));
  EXPECT_THAT(problems_of(7), HasSubstr("supervisor does not answer"));
  EXPECT_EQ(summary(1).at("command:first/return_code"), 0);
  for (const int node : {2, 5, 8}) {
    expect_complete(node);
  }
}

TEST_F(Faults, AHostThatFallsSilentJustAsItsMpirunEndsIsStillBlamed) {
  ASSERT_NO_FATAL_FAILURE(start_burn_in());
  plant("supervisor-frozen node7");
  plant("mpirun-killed");
  wait_for_log("node7: lost");
  plant("thawed node7");
  const Finished run = end_burn_in();

  EXPECT_THAT(nodes_with(Severity::Fault), ElementsAre(7)) << run;
  EXPECT_THAT(problems_of(7), HasSubstr("supervisor does not answer"));
  expect_complete(8);
}

TEST_F(Faults, TheBurnInOutlivesTheRelayMpirunAndTheAgents) {
  ASSERT_NO_FATAL_FAILURE(start_burn_in());
  const auto connected_again = [&] {
    return eventually([&] {
      return Sandbox()
          .run(
              "sleep 1; pgrep -c -O 1 -f '^[^ ]*/sb-agent [^ ]* (host|relay)' -r R,S; pgrep -f ' probe$' -r "
              "R,S")
          .out.starts_with("9\n");
    });
  };
  plant("relay-killed");
  ASSERT_TRUE(connected_again());
  plant("mpirun-killed");
  wait_for_log("mpirun ended");
  ASSERT_TRUE(connected_again());
  plant("agent-killed node2");
  plant("daemon-killed node3");
  wait_for_log("node2: was out of touch");
  // The burn-in ends while nobody listens.
  plant("relay-frozen");
  const Finished run = end_burn_in();

  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_THAT(run.err, HasSubstr("the relaying rank fell silent"));
  for (int node = 1; node <= hosts; ++node) {
    expect_complete(node);
  }
}

TEST_F(Faults, WhenTheFrontEndIsCutOffNoHostIsBlamed) {
  ASSERT_NO_FATAL_FAILURE(start_burn_in());
  plant("front-cut-off");
  const Finished run = box_.finish();
  Sandbox().run("pkill -KILL -x 'sb-supervisor|sb-agent|orted'");
  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_THAT(problems_of(4), HasSubstr("this machine may be cut off"));
}

TEST_F(Faults, AKilledFrontEndLeavesNoWorkRunningAndResumeRepeatsOnlyWhatWasUnfinished) {
  // The sandbox would end all that is left as soon as its line has ended.
  ASSERT_NO_FATAL_FAILURE(start_burn_in(fmt::format("({}); exec tail -f /dev/null", run_line)));
  Sandbox().run("pkill -KILL -x sb");
  // Well within the lease.
  EXPECT_TRUE(eventually([] { return Sandbox().run("pgrep -x 'sb-worker|sleep' -r R,S").out.empty(); }));
  box_.signal(SIGTERM);
  box_.finish();
  os::replace_file("/run/go", "");
  const Finished run = box_.run("rm config.yaml; cd /; sb run --resume $OLDPWD/out");

  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(os::read_attribute("/run/began-node5"), "first\nburn\nburn\nlast");
  EXPECT_EQ(summary(5).size(), 3);
}

TEST_F(Faults, ResumeEndsTheWorkThatTheOldFrontEndLeftBehind) {
  ASSERT_NO_FATAL_FAILURE(start_burn_in());
  plant("relay-frozen");
  box_.signal(SIGKILL);
  box_.finish();
  const std::string burners = "pgrep -fc '^/bin/sh -c echo burn'";
  ASSERT_EQ(Sandbox().run(burners).out, "8\n");

  box_.start("exec sb run --resume out");
  for (int node = 1; node <= hosts; ++node) {
    ASSERT_TRUE(box_.wait_for_text(fmt::format("/run/began-node{}", node), "burn\nburn"));
  }
  EXPECT_TRUE(eventually([&] { return Sandbox().run(burners).out == "8\n"; }));
  EXPECT_EQ(end_burn_in().exit_code, 0);
}

}  // namespace
}  // namespace sb::test
