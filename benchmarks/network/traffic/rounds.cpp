#include "benchmarks/network/traffic/rounds.hpp"

#include "core/error.hpp"

namespace sb::network {

std::vector<PairRound> planned_rounds(Context& context, std::span<const std::string> hosts) {
  const auto count = static_cast<int>(hosts.size());
  if (count < 2) {
    throw NoHardware("it needs at least two hosts");
  }
  const std::string pattern = context.arguments().text("pattern");
  if (pattern == "one-to-many") {
    return one_to_many_rounds(count);
  }
  return pattern == "many-to-one" ? many_to_one_rounds(count) : ring_rounds(count);
}

bool pattern_has_direction(const Arguments& arguments) {
  return arguments.text("pattern").find("many") != std::string::npos;
}

}  // namespace sb::network
