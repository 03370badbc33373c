#include "cli/commands.hpp"

int main(int count, char** arguments) {
  using namespace sb::cli;
  return run_command_line(count, arguments, [](Command root) {
    add_run(root);
    add_diagnose(root);
    add_check(root);
    add_bench(root);
    add_deploy(root);
    add_exec(root);
    add_node(root);
    add_benchmark(root);
    add_version(root);
  });
}
