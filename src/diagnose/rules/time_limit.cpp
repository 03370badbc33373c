#include "diagnose/rules/time_limit.hpp"

#include <fmt/core.h>

namespace sb {
namespace {

constexpr double least_seconds = 2;
constexpr double seconds_a_metric = 20e-6;
constexpr double seconds_a_value = 1e-6;

}  // namespace

TimeLimit::TimeLimit(const Fleet& fleet)
    : seconds_(least_seconds + seconds_a_metric * fleet.column_count() +
               seconds_a_value * fleet.value_count()) {}

void TimeLimit::check(const Location& location, std::string_view what) const {
  if (static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC > seconds_) {
    throw InputError(
        location,
        fmt::format("the rules pass their limit of {:.0f} s of processor time at '{:.80}'", seconds_, what));
  }
}

}  // namespace sb
