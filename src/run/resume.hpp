#pragma once

#include <vector>

#include "core/messages.hpp"

namespace sb {

/// What a resumed run keeps of a journal: all finished work, and every host that was lost by its own fault.
/// It drops what was interrupted, what was never begun, and the parts of groups that did not end as a whole.
std::vector<Envelope> finished_work(const Plan& plan, std::vector<Envelope> journal);

}  // namespace sb
