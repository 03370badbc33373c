#include "tests/cluster/cluster_run.hpp"

#include <fmt/core.h>

#include "core/codec.hpp"
#include "core/records.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::test {
namespace {

std::vector<Problem> problems_in(const Sandbox& box, int node) {
  const auto record = decode<NodeRecord>(split(box.read("out/nodes.jsonl"), '\n').at(node - 1));
  std::vector<Problem> problems = record.problems;
  for (const Result& result : record.results) {
    problems.insert(problems.end(), result.problems.begin(), result.problems.end());
  }
  return problems;
}

}  // namespace

void ClusterRun::TearDown() {
  std::string left;
  const auto none_left = [&] {
    left =
        Sandbox()
            .run("pgrep -ax 'sb-agent|sb-supervisor|sb-worker|sb-ssh|orted|mpirun|ssh|srun|sleep' -r D,R,S,T")
            .out;
    return left.empty();
  };
  // A host that is cut off takes its whole lease.
  EXPECT_TRUE(eventually(none_left) || eventually(none_left)) << left;
}

void ClusterRun::plant(const std::string& fault) {
  const Finished finished =
      Sandbox().run(shell_quoted(SB_SOURCE_DIR "/tests/cluster/plant_fault.sh") + ' ' + fault);
  ASSERT_EQ(finished.exit_code, 0) << finished;
}

void ClusterRun::start_burn_in(const std::string& line) {
  const auto step = [](const std::string& name, const std::string& more) {
    return std::pair(name, fmt::format("parameters: {{run: 'echo {} | tee -a /run/began-$SB_NODE_NAME; {}'}}",
                                       name, more));
  };
  box_.write("config.yaml",
             command_config({step("first", ""), step("burn", "until test -e /run/go; do sleep 0.2; done"),
                             step("last", "")}));
  box_.start(line);
  for (int node = 1; node <= hosts; ++node) {
    ASSERT_TRUE(box_.wait_for_text(fmt::format("out/nodes/node{}/sb-bench.log", node), ": burn"));
  }
}

Finished ClusterRun::end_burn_in() {
  os::replace_file("/run/go", "");
  return box_.finish();
}

void ClusterRun::expect_complete(int node) const {
  EXPECT_EQ(summary(node), (Metrics{{"command:first/return_code", 0},
                                    {"command:burn/return_code", 0},
                                    {"command:last/return_code", 0}}))
      << "node" << node;
  EXPECT_EQ(os::read_attribute(fmt::format("/run/began-node{}", node)), "first\nburn\nlast")
      << "node" << node;
}

void ClusterRun::wait_for_log(const std::string& text) const {
  ASSERT_TRUE(box_.wait_for_text("out/sb-run.log", text)) << text << '\n' << box_.read(".err");
}

Metrics ClusterRun::summary(int node) const {
  return box_.metrics(fmt::format("out/nodes/node{}/results-summary.json", node));
}

std::set<int> ClusterRun::nodes_with(Severity severity) const {
  std::set<int> nodes;
  for (int node = 1; node <= hosts; ++node) {
    if (std::ranges::count(problems_in(box_, node), severity, &Problem::severity) > 0) {
      nodes.insert(node);
    }
  }
  return nodes;
}

std::string ClusterRun::problems_of(int node) const {
  std::string text;
  for (const Problem& problem : problems_in(box_, node)) {
    text += fmt::format("{}: {}\n", problem.part, problem.text);
  }
  return text;
}

}  // namespace sb::test
