#pragma once

#include <map>
#include <set>
#include <vector>

#include "run/group_evidence.hpp"

namespace sb {

struct Culprit {
  /// One host, or the two ends of a link.
  HostGroup hosts;
  /// The bad pairs that show it.
  std::vector<const Trial*> proof;
};

/// Where the search for culprits stands. It follows from the trials alone, so a resumed run takes it up.
struct Inquiry {
  std::vector<Culprit> culprits;
  /// Bad trials that have a culprit among their hosts, each with that culprit's position.
  std::map<const Trial*, std::size_t> explained;
  /// What to measure next; empty when there is no more to learn.
  Round next;
};

/// Halves bad groups down to pairs, and pairs each end of a bad pair with known-good hosts. A host is a
/// culprit if it is bad twice with those; a link is, if it is bad twice while both its ends are good with
/// others. Only `available` hosts are measured.
Inquiry inquire(const GroupEvidence& evidence, const std::set<int>& available);

}  // namespace sb
