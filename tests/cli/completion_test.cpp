#include <fmt/core.h>

#include "tests/cli/local_run.hpp"

namespace sb::test {
namespace {

class Completion : public LocalRun {
 protected:
  std::string after(const std::string& words) {
    return box_.run("sb --complete " + words + " | cut -f 1").out;
  }

  /// The line as an interactive shell has it once TAB was pressed at its end.
  std::string typed(const std::string& shell, const std::string& line) {
    const Finished finished =
        box_.run(fmt::format("HOME=$PWD TERM=xterm python3 {} {} '{}'",
                             shell_quoted(SB_SOURCE_DIR "/tests/cli/press_tab.py"), shell, line));
    return finished.out + finished.err;
  }
};

TEST_F(Completion, FollowsTheCommandsOwnDefinitions) {
  EXPECT_EQ(after("d"), "deploy\ndiagnose\n");
  EXPECT_EQ(after("result gen"), "generate-baseline\n");
  EXPECT_EQ(after("run --dry-run --docker-"), "--docker-args\n--docker-image\n") << "and no hidden option";
  EXPECT_EQ(after("run --level ''"), "burn-in\nquick\nstandard\n");
  EXPECT_EQ(after("run --level = q"), "quick\n");
  EXPECT_EQ(after("bench cpu-s"), "cpu-stream\n");
  EXPECT_EQ(after("run -c ''"), "") << "which leaves it to file names";
}

TEST_F(Completion, WorksInEachShell) {
  box_.write("my-config.yaml", "");
  for (const char* shell : {"bash", "zsh", "fish"}) {
    EXPECT_EQ(typed(shell, "sb run --dry"), "sb run --dry-run\n") << shell;
    EXPECT_EQ(typed(shell, "sb run -c my-"), "sb run -c my-config.yaml\n") << shell;
  }
}

}  // namespace
}  // namespace sb::test
