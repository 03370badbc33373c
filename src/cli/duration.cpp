#include "cli/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb::cli {
namespace {

Seconds parse_duration(std::string_view text) {
  const std::map<std::string_view, double> units = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto unit = units.find(trim(text.substr(unit_start)));
  constexpr double longest = 1e6;
  const double seconds =
      unit_start > 0 && unit != units.end() ? parse_real(text.substr(0, unit_start)) * unit->second : 0;
  if (seconds <= 0 || seconds > longest) {
    throw InputError(fmt::format("'{}' is not a time such as 60s, 2m or 1h", text));
  }
  return Seconds(seconds);
}

}  // namespace

Seconds duration_of(const std::string& option, std::string_view text) {
  return located({option}, "time", [&] { return parse_duration(text); });
}

}  // namespace sb::cli
