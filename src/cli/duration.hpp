#pragma once

#include <string>
#include <string_view>

#include "core/time.hpp"

namespace sb::cli {

/// An option's value such as "90", "60s", "2m" or "1.5h". Throws InputError.
Seconds duration_of(const std::string& option, std::string_view text);

}  // namespace sb::cli
