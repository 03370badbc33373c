#include <fmt/core.h>

#include <csignal>

#include "core/text.hpp"
#include "core/version.hpp"
#include "tests/cluster/cluster_run.hpp"

namespace sb::test {
namespace {

using Dispatch = ClusterRun;

TEST_F(Dispatch, EveryHostMeasuresItselfWithoutASharedFileSystem) {
  box_.write("config.yaml",
             command_config({{"who", R"(parameters: {run: 'test ! -e )" + box_.path("config.yaml").string() +
                                         R"( && echo "{\"number\": $(hostname | tr -d a-z)}"'})"}}) +
                 "    cpu-stream: {enable: true, parameters: {array_size: 1M, duration: 0.01}}\n");
  const Finished run = box_.run(run_line);

  for (int node = 1; node <= hosts; ++node) {
    EXPECT_EQ(summary(node).at("command:who/number"), node) << run;
    EXPECT_GT(summary(node).at("cpu-stream/triad_throughput"), 0);
    EXPECT_EQ(summary(node).at("cpu-stream/return_code"), 0);
    EXPECT_TRUE(box_.exists(fmt::format("out/nodes/node{}/benchmarks/cpu-stream/rank0/results.json", node)));
  }
  EXPECT_EQ(split(trim(box_.read("out/results-summary.jsonl")), '\n').size(), hosts);
}

TEST_F(Dispatch, RanksAreNumberedAcrossHosts) {
  // The other hosts cannot look up the first one's name.
  box_.write("hosts", "a-name ansible_host=node1\nnode[2:8]\n");
  box_.write("config.yaml", command_config({{"ranks", R"(modes: [{name: mpi, proc_num: 2, node_num: all}],
      parameters: {run: 'test $MASTER_ADDR = node1 && echo "{\"rank\": $RANK, \"of\": $WORLD_SIZE}"'})"}}));
  const Finished run = box_.run("sb run -f hosts -c config.yaml --output-dir out");

  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(summary(2).at("command:ranks/rank:0"), 2);
  EXPECT_EQ(summary(3).at("command:ranks/rank:1"), 5);
  EXPECT_EQ(summary(4).at("command:ranks/of:0"), 16);
}

TEST_F(Dispatch, ACrashAndAHangAreHeldAgainstTheirOwnHosts) {
  box_.write("config.yaml", command_config({{"bad", R"(timeout: 5, parameters:
                {run: 'case $(hostname) in node2) kill -SEGV $$;; node3) trap "" TERM; sleep 600;; esac'})"},
                                            {"next", "parameters: {run: 'true'}"}}));
  const Finished run = box_.run(run_line);

  EXPECT_EQ(run.exit_code, 1) << run;
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("node2"), HasSubstr("SIGSEGV"), HasSubstr("node3"), HasSubstr("timeout")));
  const std::array codes = {0, 139, 124, 0, 0, 0, 0, 0};
  for (int node = 1; node <= hosts; ++node) {
    EXPECT_EQ(summary(node).at("command:bad/return_code"), codes.at(node - 1));
    EXPECT_EQ(summary(node).at("command:next/return_code"), 0);
  }
}

TEST_F(Dispatch, CtrlCKeepsFinishedResults) {
  box_.write("config.yaml", command_config({{"first", "parameters: {run: 'true'}"},
                                            {"long", "parameters: {run: 'echo asleep; sleep 600'}"}}));
  box_.start(run_line);
  for (int node = 1; node <= hosts; ++node) {
    ASSERT_TRUE(box_.wait_for_text(fmt::format("out/nodes/node{}/sb-bench.log", node), "asleep"));
  }
  box_.signal(SIGINT);
  const Finished run = box_.finish();

  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_EQ(summary(4), (Metrics{{"command:first/return_code", 0}, {"command:long/return_code", 130}}));
}

TEST_F(Dispatch, AnInventorysNamesAndLoginsAreUsedAsGiven) {
  box_.write("config.yaml", command_config({{"who", R"(parameters:
      {run: 'echo "{\"number\": $(hostname | tr -dc 0-9)1, \"gpus\": $CUDA_VISIBLE_DEVICES}"'})"}}));
  box_.write("hosts", R"([all]
rack-1.example ansible_host=node3 ansible_port=22
by-config ansible_ssh_extra_args='-o "HostName node5"'
node2 ansible_user=nobody
here ansible_connection=local
[all:vars]
ansible_ssh_common_args=-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
)");
  const Finished run = box_.run(R"(key='a key; $(touch pwned)'; cp /run/keys/user "$key"
      echo node8 slots=1 >default
      env -i CUDA_VISIBLE_DEVICES=6 OMPI_MCA_orte_default_hostfile=default $(command -v sb) run -f hosts --host-username root --private-key "$key" \
      -c config.yaml --output-dir out)");

  EXPECT_EQ(run.exit_code, 2) << run;
  const auto metric = [&](const std::string& host, const std::string& name) {
    return box_.metrics("out/nodes/" + host + "/results-summary.json").at("command:who/" + name);
  };
  EXPECT_EQ(metric("rack-1.example", "number"), 31);
  EXPECT_EQ(metric("by-config", "number"), 51);
  EXPECT_EQ(metric("here", "number"), 1);
  EXPECT_EQ(metric("by-config", "gpus"), 6);
  EXPECT_THAT(run.out, testing::ContainsRegex("node2.*never reached"));
  EXPECT_FALSE(box_.exists("pwned"));
}

TEST_F(Dispatch, ASitesOwnLauncherMayPutAllHostsOnOneMachine) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'echo $SB_NODE_NAME >>/run/names'}"}}));
  box_.write("launcher", "#!/bin/sh\nexport TMPDIR=$(mktemp -d); shift; exec sh -c \"$*\"\n");
  const Finished run = box_.run(
      "chmod +x launcher; OMPI_MCA_plm_rsh_agent=$PWD/launcher sb run -l node1,node2,node3 "
      "-c config.yaml --output-dir $PWD/out >&2 && sort /run/names");
  EXPECT_EQ(run.out, "node1\nnode2\nnode3\n") << run;
}

TEST_F(Dispatch, DeployBringsSbToHostsThatLackItAndARunNamesThose) {
  box_.write("config.yaml", command_config({{"x", "parameters: {run: 'true'}"}}));
  // The hosts cannot see this copy.
  const std::string with_copy = R"(PATH="$PWD/my tree/bin:$PATH"; folder='it is $HOME/"here"'; )";
  box_.run(
      R"(mkdir "my tree"; cd $(dirname $(command -v sb))/..; cp -rL bin libexec share "$OLDPWD/my tree")");
  plant("dead node8");

  const Finished deployed = box_.run(with_copy + R"(sb deploy -l node1 --install-dir "$folder"
      sb deploy -l 'node[1-6],node8' --install-dir "$folder")");
  EXPECT_EQ(deployed.exit_code, 2) << deployed;
  EXPECT_THAT(deployed.out, HasSubstr("ready on 6 of 7 hosts"));
  EXPECT_THAT(deployed.err, testing::ContainsRegex("node8: .*refused"));
  // To this agent, the front end seems to be of another version.
  box_.write("other", "#!/bin/sh\nshift; exec \"$0.real\" 999 \"$@\"\n");
  box_.run("ssh node6 'cd ~/*/*/sb-*+*/libexec/sb && cp sb-agent sb-agent.real && cat >sb-agent' <other");

  const Finished run = box_.run(with_copy + run_line + R"( --install-dir "$folder")");
  EXPECT_EQ(run.exit_code, 2) << run;
  EXPECT_THAT(nodes_with(Severity::Unverified), ElementsAre(6, 7, 8));
  EXPECT_THAT(problems_of(6), HasSubstr(fmt::format("it has sb {}, and this is 999", version())));
  EXPECT_THAT(problems_of(7), HasSubstr("sb is missing there"));
}

}  // namespace
}  // namespace sb::test
