#pragma once

#include <string>

#include "core/hardware.hpp"

namespace sb {

/// The text of sys_info.json, under SuperBench's keys. It runs no other program and needs no root; what only
/// root may read is left out.
std::string system_info(const Hardware& hardware);

}  // namespace sb
