#pragma once

#include <map>
#include <string>

#include "worker/context.hpp"

namespace sb::network {

/// Texts by a number that all ranks agree on.
using Notices = std::map<int, std::string>;

/// Waits for every rank of the group, and gives the notices of all. Of two with one number, one is kept.
Notices swap_notices(Context& context, const Notices& own);

}  // namespace sb::network
