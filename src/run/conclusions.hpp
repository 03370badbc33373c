#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "run/culprit_search.hpp"

namespace sb {

/// A step across hosts at its end.
struct FinishedSearch {
  const Plan& plan;
  int step = 0;
  std::span<const Trial> trials;
  const GroupEvidence& evidence;
  const Inquiry& inquiry;
  /// Those that are not lost.
  const std::set<int>& hosts;
  const std::map<int, int>& ranks_by_host;
};

/// A Problem for each culprit and for each bad group that none explains, and an Excused for each planned task
/// that a culprit made fail.
std::vector<Envelope> conclude_search(const FinishedSearch& search);

}  // namespace sb
