#pragma once

#include <map>
#include <string>

#include "core/sampler.hpp"
#include "worker/context.hpp"

namespace sb::network {

/// Texts by a number that all ranks agree on.
using Notices = std::map<int, std::string>;

/// Waits for every rank of the group, and gives the notices of all. Of two with one number, one is kept.
Notices swap_notices(Context& context, const Notices& own);

/// An estimate as a short notice. Its series is left out, because every rank is sent every notice.
std::string to_notice(const Estimate& estimate);
Estimate estimate_from(const std::string& notice);

}  // namespace sb::network
