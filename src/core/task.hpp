#pragma once

#include <optional>
#include <string>

#include "core/plan.hpp"
#include "core/result.hpp"

namespace sb {

/// A rank's place among the others of its step.
struct Position {
  /// Among the ranks on its host.
  int local_rank = 0;
  int local_size = 1;
  /// Among the ranks that it works with; a rank that works alone is 0 of 1.
  int group_rank = 0;
  int group_size = 1;
  /// Its host among the group's hosts.
  int node_rank = 0;
  int node_count = 1;
  std::string host;
  /// The address of the group's first host.
  std::string first_host;
  /// Which of its round's groups it is in; set only under a pattern.
  std::optional<int> pattern_group;
  /// Its group has fewer hosts than the step's groups were planned with.
  bool is_remnant = false;
};

/// What one rank is asked to do.
struct Task {
  TaskId id;
  Step step;
  Position position;
  /// The UUID of the only GPU that it may see; empty leaves that to its environment.
  std::string gpu_uuid;
};

}  // namespace sb
