#pragma once

#include <string>
#include <vector>

#include "diagnose/fleet.hpp"

namespace sb {

/// A figure that differs between two runs by more than their noise.
struct Change {
  /// In the later run; the one that changed most, where several stand behind it.
  const Column* column = nullptr;
  /// Both empty for a change of the whole fleet.
  std::string node;
  std::string part;
  double before = 0;
  double after = 0;
  std::size_t more_figures = 0;
};

struct Comparison {
  /// Ranks count as one.
  std::size_t figures = 0;
  std::size_t common_nodes = 0;
  std::vector<Change> of_fleet;
  /// Those that stand out from what the rest of the fleet did, one for each part and subject.
  std::vector<Change> of_nodes;
  /// Sentences on what else differs: software, GPUs, and nodes or metrics that only one run has.
  std::vector<std::string> notes;
};

/// Nodes are paired by name where they can be. A smaller change than the share `tolerance` is not told.
Comparison compare(const Fleet& before, const Fleet& after, double tolerance);

}  // namespace sb
