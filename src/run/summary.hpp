#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/plan.hpp"
#include "core/result.hpp"

namespace sb {

using Summary = std::vector<std::pair<std::string, double>>;

/// One host's figures under SuperBench's names, `{name}[/{run}]/{metric}[:{rank}]`, in the plan's order.
Summary summarize(const Plan& plan, std::span<const Result> results);

}  // namespace sb
