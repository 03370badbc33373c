#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sb {

/// Why the clocks are held down, from NVML's mask. Being idle is no reason.
std::vector<std::string> throttle_reasons(std::uint64_t mask);

/// Whether one of them never shows on a healthy GPU. The power cap does.
bool has_slowdown(std::span<const std::string> reasons);

}  // namespace sb
