#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/passwords.hpp"

int main(int count, char** arguments) {
  using namespace sb::cli;
  std::vector<std::string> words(arguments + 1, arguments + count);
  wipe_passwords(std::span(arguments, count));
  // SuperBench has two flags of two letters with one dash, which CLI11 would read as two flags.
  std::ranges::replace(words, "-sr", "--summary-rule-file");
  std::ranges::replace(words, "-dr", "--diagnosis-rule-file");
  return run_command_line(words, [](Command root) {
    add_run(root);
    add_diagnose(root);
    add_baseline(root);
    add_compare(root);
    add_check(root);
    add_bench(root);
    add_deploy(root);
    add_exec(root);
    add_node(root);
    add_result(root);
    add_benchmark(root);
    add_version(root);
  });
}
