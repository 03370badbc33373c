#include "benchmarks/gemm/shapes.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr std::size_t most_cases = 10'000;

std::int64_t bounded(std::string_view text) {
  const std::int64_t value = parse_integer(text);
  if (value < 0 || value > largest_dimension) {
    throw InputError(fmt::format("{} is not between 0 and {}", value, largest_dimension));
  }
  return value;
}

void check_count(std::size_t cases, std::string_view text) {
  if (cases > most_cases) {
    throw InputError(fmt::format("'{}' gives more than {} cases", text, most_cases));
  }
}

}  // namespace

std::vector<std::int64_t> expand_range(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 3) {
    throw InputError(fmt::format("'{}' is not a range such as 16:2048, 16:2048:x4 or 16:2048:+16", text));
  }
  const std::int64_t stop = bounded(parts.size() > 1 ? parts[1] : parts[0]);
  const std::string step_text = parts.size() > 2 ? parts[2] : "2";
  const bool adds = step_text.starts_with('+');
  const std::int64_t step = bounded(step_text.substr(step_text.starts_with('x') ? 1 : 0));

  std::vector<std::int64_t> values = {bounded(parts[0])};
  while (true) {
    const std::int64_t next = adds ? values.back() + step : values.back() * step;
    if (next > stop || next <= values.back()) {
      return values;
    }
    values.push_back(next);
    check_count(values.size(), text);
  }
}

std::vector<Shape> expand_shapes(std::string_view text) {
  const std::vector<std::string> ranges = split(text, ',');
  if (ranges.size() != 3) {
    throw InputError(fmt::format("'{}' is not a shape m,n,k; in a [list], a shape needs quotes", text));
  }
  std::vector<Shape> shapes;
  for (const std::int64_t m : expand_range(ranges[0])) {
    for (const std::int64_t n : expand_range(ranges[1])) {
      for (const std::int64_t k : expand_range(ranges[2])) {
        if (m == 0 || n == 0 || k == 0) {
          throw InputError(fmt::format("'{}' has a dimension of 0", text));
        }
        shapes.push_back({m, n, k});
        check_count(shapes.size(), text);
      }
    }
  }
  return shapes;
}

}  // namespace sb
