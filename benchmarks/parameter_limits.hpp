#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

#include "core/error.hpp"
#include "core/text.hpp"

// Upper limits for a parameter, which keep the arithmetic on sizes and counts far from overflow.
namespace sb {

inline constexpr std::int64_t buffer_size_limit = std::int64_t{1} << 40;

template <std::int64_t Maximum>
void check_at_most(std::string_view item) {
  if (parse_bytes(item) > Maximum) {
    throw InputError(fmt::format("{} is above the maximum of {}", item, Maximum));
  }
}

}  // namespace sb
