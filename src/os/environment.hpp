#pragma once

#include <string>

#include "core/shell_words.hpp"

namespace sb::os {

Variables environment();

std::string hostname();

}  // namespace sb::os
