#include "bench/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

void check_count(double points) {
  if (points > most_points) {
    throw InputError(fmt::format("the sweep has more than {} points", most_points));
  }
}

std::vector<std::string> expand_range(const std::string& text, ValueType type) {
  const std::vector<std::string> parts = split(text, ':');
  const auto number = [&](std::size_t part) {
    const std::string_view digits = trim(parts[part]);
    return type == ValueType::Bytes ? static_cast<double>(parse_bytes(digits)) : parse_real(digits);
  };
  const double start = number(0);
  const double step = parts.size() > 2 ? number(2) : 1;
  // The margin keeps a stop such as 0.3 in steps of 0.1.
  const double steps = std::floor((number(1) - start) / step + 1e-9);
  if (parts.size() > 3 || step == 0 || steps < 0) {
    throw InputError(fmt::format("'{}' is not a range start:stop:step that reaches its stop", text));
  }
  check_count(steps + 1);
  std::vector<std::string> values;
  for (int i = 0; i <= steps; ++i) {
    values.push_back(fmt::format("{:.15g}", start + i * step));
  }
  return values;
}

std::vector<std::string> values_of(const std::string& text, const Parameter& parameter) {
  if (!text.starts_with('[') || !text.ends_with(']')) {
    return {text};
  }
  const bool is_number = parameter.type == ValueType::Integer || parameter.type == ValueType::Real ||
                         parameter.type == ValueType::Bytes;
  std::vector<std::string> values;
  for (const std::string& item : yaml::parse(text, "the list").texts()) {
    const bool is_range = is_number && item.find(':') != std::string::npos;
    std::ranges::move(is_range ? expand_range(item, parameter.type) : std::vector{item},
                      std::back_inserter(values));
    check_count(static_cast<double>(values.size()));
  }
  if (values.empty()) {
    throw InputError("the list is empty");
  }
  return values;
}

std::string power_of_two(const std::string& exponent) {
  const std::int64_t power = parse_integer(exponent);
  if (power < 0 || power > 53) {
    throw InputError(fmt::format("the exponent {} is not between 0 and 53", power));
  }
  return std::to_string(std::int64_t{1} << power);
}

}  // namespace

Axis parse_axis(const Descriptor& benchmark, std::string_view text) {
  constexpr std::string_view exponents_mark = "[pow2]";
  const std::size_t sign = text.find('=');
  std::string name(trim(text.substr(0, sign)));
  const bool has_exponents = name.ends_with(exponents_mark);
  name.resize(name.size() - (has_exponents ? exponents_mark.size() : 0));

  return located({"--axis"}, name, [&] {
    const Parameter* parameter = find_parameter(benchmark, name);
    if (sign == std::string_view::npos || parameter == nullptr) {
      throw InputError(sign == std::string_view::npos
                           ? "an axis reads name=value, name=[a,b] or name[pow2]=[4:10]"
                           : unknown_name(benchmark.name + " parameter", name, parameter_names(benchmark)));
    }
    Axis axis{name, values_of(std::string(trim(text.substr(sign + 1))), *parameter)};
    for (std::string& value : axis.values) {
      value = has_exponents ? power_of_two(value) : value;
      checked_items(*parameter, {&value, 1});
    }
    return axis;
  });
}

std::vector<GivenArguments> points_of(const Descriptor& benchmark, std::span<const Axis> axes) {
  std::vector<GivenArguments> points(1);
  for (const Axis& axis : axes) {
    if (points.front().contains(axis.name)) {
      throw InputError(fmt::format("'{}' is set twice", axis.name));
    }
    check_count(1.0 * points.size() * axis.values.size());
    std::vector<GivenArguments> longer;
    for (const GivenArguments& point : points) {
      for (const std::string& value : axis.values) {
        longer.emplace_back(point)[axis.name] = located({"sb bench"}, axis.name, [&] {
          return checked_items(*find_parameter(benchmark, axis.name), {&value, 1});
        });
      }
    }
    points = std::move(longer);
  }
  for (const GivenArguments& point : points) {
    check_arguments(benchmark, point);
  }
  return points;
}

}  // namespace sb
