#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "core/plan.hpp"
#include "diagnose/diagnosis.hpp"

// Which steps are worth a limited time. Everything here throws InputError.
namespace sb {

/// "90", "60s", "2m", "1.5h".
Seconds parse_duration(std::string_view text);

/// What earlier runs tell of steps, by their names.
struct Experience {
  /// The faulty nodes that each step found, numbered through all runs.
  std::map<std::string, std::set<int>> faults_found;
  std::map<std::string, double> seconds;
};

Experience read_history(std::span<const std::string> folders, const Standards& standards);

/// Puts the steps in the order of the faults that they add a second, and notes how much time each needs to be
/// left. Where experience is silent, configs/budget.yaml speaks. Each host then runs what fits.
void fit_to_budget(Plan& plan, Seconds budget, const Experience& experience);

/// How long before the end of a budget the hosts are stopped.
Seconds winding_up_time(std::size_t hosts);

}  // namespace sb
