#pragma once

#include <string>

#include "core/hardware.hpp"

namespace sb {

/// What `sb check` prints. The first line, with its line end, fits the 80 bytes that schedulers keep.
std::string health_text(const Hardware& hardware);

std::string readings_text(const Health& health);

}  // namespace sb
