#pragma once

#include <set>
#include <string>

#include "core/problem.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {

/// Runs the real `sb` on node1 to node8, which with_hosts.sh makes anew for each test, into the folder `out`.
/// The hosts share /run with the front end, and nothing else that a test writes.
class ClusterRun : public testing::Test {
 protected:
  static constexpr int hosts = 8;
  static constexpr const char* run_line =
      "exec sb run -l 'node[1-8]' --host-timeout 7s -c config.yaml --output-dir out";

  /// No process may be left.
  void TearDown() override;

  /// The words are those of plant_fault.sh.
  static void plant(const std::string& fault);

  /// Starts a run whose second step goes on until `end_burn_in`, and waits for all hosts to be in it.
  void start_burn_in(const std::string& line = run_line);
  Finished end_burn_in();
  /// The host ran each step exactly once, and passed.
  void expect_complete(int node) const;

  void wait_for_log(const std::string& text) const;
  Metrics summary(int node) const;
  /// The numbers of the nodes that nodes.jsonl gives a problem of this severity.
  std::set<int> nodes_with(Severity severity) const;
  std::string problems_of(int node) const;

  Sandbox box_;
};

}  // namespace sb::test
