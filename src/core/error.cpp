#include "core/error.hpp"

#include <fmt/core.h>

namespace sb {

std::string to_string(const Location& location) {
  return location.line > 0 ? fmt::format("{}:{}", location.file, location.line) : location.file;
}

InputError::InputError(const Location& location, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", to_string(location), cause)) {}

}  // namespace sb
