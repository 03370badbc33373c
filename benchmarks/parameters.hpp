#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "core/descriptor.hpp"

// Parameters that many benchmarks have, each under its own name.
namespace sb {

/// Keeps the arithmetic on sizes far from overflow.
inline constexpr std::int64_t buffer_size_limit = std::int64_t{1} << 40;

inline Parameter warm_up_count(std::string name, const std::string& things) {
  return {.name = std::move(name),
          .type = ValueType::Integer,
          .help = "Untimed " + things + "; unset warms up until steady.",
          .minimum = 0};
}

inline Parameter timed_count(std::string name, const std::string& things) {
  return {.name = std::move(name),
          .type = ValueType::Integer,
          .help = "Timed " + things + "; unset samples until sure.",
          .minimum = 1};
}

inline Parameter positive(std::string name, std::optional<int> fallback, std::string help,
                          int maximum = std::numeric_limits<int>::max()) {
  return {.name = std::move(name),
          .type = ValueType::Integer,
          .fallback = fallback ? std::to_string(*fallback) : "",
          .help = std::move(help),
          .minimum = 1,
          .maximum = maximum};
}

inline Parameter seconds(std::string name, std::string help, std::string fallback = "") {
  constexpr double year = 365 * 86400;
  return {.name = std::move(name),
          .type = ValueType::Real,
          .fallback = std::move(fallback),
          .help = std::move(help),
          .minimum = 0,
          .maximum = year};
}

inline Parameter flag(std::string name, std::string help) {
  return {.name = std::move(name), .type = ValueType::Flag, .help = std::move(help)};
}

/// One that SuperBench's configs set, and that sb has no use for.
inline Parameter no_effect(std::string name, ValueType type, const std::string& why) {
  return {.name = std::move(name), .type = type, .help = "No effect: " + why + '.'};
}

}  // namespace sb
