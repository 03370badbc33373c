#include <span>
#include <string>
#include <string_view>

#include "cli/commands.hpp"

int main(int count, char** arguments) {
  using namespace sb::cli;
  // SuperBench has two flags of two letters with one dash, which CLI11 would read as two flags.
  std::string summary_rules = "--summary-rule-file";
  std::string diagnosis_rules = "--diagnosis-rule-file";
  for (char*& argument : std::span(arguments, count)) {
    const std::string_view word = argument;
    if (word == "-sr" || word == "-dr") {
      argument = (word == "-sr" ? summary_rules : diagnosis_rules).data();
    }
  }
  return run_command_line(count, arguments, [](Command root) {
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
