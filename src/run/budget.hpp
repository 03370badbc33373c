#pragma once

#include "core/plan.hpp"
#include "run/history.hpp"

// Which steps are worth a limited time. Everything here throws InputError.
namespace sb {

/// Puts the steps in the order of the faults that they add a second, and notes how much time each needs to be
/// left. Where experience is silent, configs/budget.yaml speaks. Each host then runs what fits.
void fit_to_budget(Plan& plan, Seconds budget, const Experience& experience);

/// How long before the end of a budget the hosts are stopped.
Seconds winding_up_time(std::size_t hosts);

}  // namespace sb
