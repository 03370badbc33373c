#include "run/names.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace sb {

std::vector<std::string> names_of(const Plan& plan, std::span<const int> hosts) {
  std::vector<std::string> names;
  for (const int host : hosts) {
    names.push_back(plan.hosts.at(host));
  }
  return names;
}

std::string first_few(std::span<const std::string> names) {
  constexpr std::size_t most_named = 4;
  return names.size() <= most_named
             ? join(names, ", ")
             : fmt::format("{} and {} more", join(names.first(most_named), ", "), names.size() - most_named);
}

}  // namespace sb
