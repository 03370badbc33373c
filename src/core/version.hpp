#pragma once

#include <string_view>

namespace sb {

/// Version of the files in a run folder; see docs/formats.md.
inline constexpr int format_version = 1;

std::string_view version();

}  // namespace sb
