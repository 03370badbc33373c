#pragma once

#include "run/cluster.hpp"
#include "run/coordinator.hpp"

namespace sb {

/// Runs the plan to its end, or until a stop signal has come and the hosts have answered it.
/// Progress goes to standard error.
void execute(const Plan& plan, Cluster& cluster, const Coordinator::Sink& record, Guidance guidance = {});

}  // namespace sb
