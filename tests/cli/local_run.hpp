#pragma once

#include "os/environment.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {

/// Runs the real `sb` on this machine, into the folder `out`.
class LocalRun : public testing::Test {
 protected:
  static constexpr const char* run_line = "exec sb run -c config.yaml --output-dir out";

  Finished run(const std::string& config) {
    box_.write("config.yaml", config);
    return box_.run(run_line);
  }

  static std::string node_file(const std::string& name) { return "out/nodes/" + os::hostname() + '/' + name; }
  Metrics summary() const { return box_.metrics(node_file("results-summary.json")); }

  Sandbox box_;
};

}  // namespace sb::test
