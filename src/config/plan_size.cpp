#include "config/plan_size.hpp"

#include <fmt/core.h>

namespace sb {
namespace {

constexpr std::size_t step_limit = 10'000;
constexpr std::size_t mebibyte_limit = 32;

}  // namespace

PlanSize::PlanSize()
    : steps_(step_limit, fmt::format("the config has more than the limit of {} steps", step_limit)),
      bytes_(mebibyte_limit << 20,
             fmt::format("the settings of the config's steps pass the limit of {} MiB", mebibyte_limit)) {}

void PlanSize::add(const Step& step, const Location& location) {
  steps_.spend(1, location);
  add(step.prefix, location);
  add(step.env, location);
  for (const auto& [name, items] : step.arguments) {
    for (const std::string& item : items) {
      add(item, location);
    }
  }
}

void PlanSize::add(const Assignments& env, const Location& location) {
  for (const auto& [name, value] : env) {
    add(name, location);
    add(value, location);
  }
}

void PlanSize::add(std::string_view text, const Location& location) {
  bytes_.spend(sizeof(std::string) + text.size(), location);
}

}  // namespace sb
