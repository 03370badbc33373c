#pragma once

#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// The columns of one model, precision and run that groups of ranks trained together.
struct Workload {
  /// Its step time and its throughput.
  std::vector<int> paces;
  int step_time = -1;
  /// One for each rank.
  std::vector<int> own_work;
  std::vector<int> waits;
};

std::vector<Workload> workloads_of(const Fleet& fleet);

/// The nodes whose pace `reporter` gave, itself among them.
std::vector<int> team_of(const Workload& workload, int reporter, const Fleet& fleet);

/// Without a plan, this shows in a host whose first rank did its own work and reported no pace.
bool seems_across_hosts(const Workload& workload, const Fleet& fleet);

}  // namespace sb
