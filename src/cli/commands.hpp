#pragma once

#include "cli/command_line.hpp"

// Each is defined in the file of its name.
namespace sb::cli {

void add_run(Command root);
void add_diagnose(Command root);
void add_exec(Command root);
void add_benchmark(Command root);
void add_version(Command root);

}  // namespace sb::cli
