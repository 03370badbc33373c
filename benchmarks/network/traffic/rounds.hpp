#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/network/traffic/pairs.hpp"
#include "worker/context.hpp"

namespace sb::network {

/// The rounds that the parameters ask for among `hosts`. Every rank of the group calls it. Only the first
/// reads files, so the others need not have them.
std::vector<PairRound> planned_rounds(Context& context, std::span<const std::string> hosts);

/// Whether the pattern says who sends, as opposed to only who meets.
bool pattern_has_direction(const Arguments& arguments);

}  // namespace sb::network
