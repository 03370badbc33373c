#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "diagnose/diagnosis.hpp"

namespace sb {

/// What earlier runs tell of steps, by their names.
struct Experience {
  /// The faulty nodes that each step found, numbered through all runs.
  std::map<std::string, std::set<int>> faults_found;
  std::map<std::string, double> seconds;
};

/// Throws InputError.
Experience read_history(std::span<const std::string> folders, const Standards& standards);

}  // namespace sb
