#pragma once

#include <string>
#include <vector>

#include "core/shell_words.hpp"

namespace sb::os {

Variables environment();

/// The same with a PATH, which schedulers' hooks lack and mpirun and ssh need.
Variables environment_with_path();

/// The words after the program's name.
std::vector<std::string> own_arguments();

std::string hostname();

}  // namespace sb::os
