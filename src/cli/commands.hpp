#pragma once

#include "cli/command_line.hpp"

// Each is defined in the file of its name.
namespace sb::cli {

void add_run(Command root);
void add_diagnose(Command root);
void add_baseline(Command root);
void add_compare(Command root);
void add_result(Command root);
void add_exec(Command root);
void add_deploy(Command root);
void add_check(Command root);
void add_node(Command root);
void add_bench(Command root);
void add_benchmark(Command root);
void add_version(Command root);

/// In diagnose.cpp.
void add_result_diagnosis(Command result);

}  // namespace sb::cli
