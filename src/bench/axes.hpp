#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/arguments.hpp"

// The sweeps of `sb bench`. Everything here throws InputError.
namespace sb {

struct Axis {
  std::string name;
  std::vector<std::string> values;
};

inline constexpr std::size_t most_points = 10'000;

/// `name=value`, `name=[a,b,c]`, and for numbers `name=[start:stop:step]`, with the stop included.
/// After `name[pow2]`, the numbers are exponents of two.
Axis parse_axis(const Descriptor& benchmark, std::string_view text);

/// Every combination of the axes' values; the last axis changes fastest.
std::vector<GivenArguments> points_of(const Descriptor& benchmark, std::span<const Axis> axes);

}  // namespace sb
