#include "probe/throttle.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sb {

std::vector<std::string> throttle_reasons(std::uint64_t mask) {
  constexpr std::array names = {
      std::pair{0x2U, "application clocks"},         std::pair{0x4U, "power cap"},
      std::pair{0x8U, "hardware slowdown"},          std::pair{0x20U, "software thermal slowdown"},
      std::pair{0x40U, "hardware thermal slowdown"}, std::pair{0x80U, "power brake slowdown"}};
  std::vector<std::string> reasons;
  for (const auto& [bit, name] : names) {
    if ((mask & bit) != 0) {
      reasons.emplace_back(name);
    }
  }
  return reasons;
}

bool has_slowdown(std::span<const std::string> reasons) {
  return std::ranges::any_of(reasons, [](const std::string& reason) { return reason.ends_with("slowdown"); });
}

}  // namespace sb
