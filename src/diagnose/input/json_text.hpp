#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"

// What simdjson does not do with JSON text.
namespace sb {

/// Up to the brace that closes the first; all of `text` if none does.
std::size_t object_length(std::string_view text);

/// Puts quotes around the NaN and Infinity that Python writes.
std::string with_quoted_constants(std::string_view text);

/// Throws InputError with the line and cause of what is wrong in `text`, which starts at `start`.
[[noreturn]] void fail_on_syntax(std::string_view text, Location start);

}  // namespace sb
