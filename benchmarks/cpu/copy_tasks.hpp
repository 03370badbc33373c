#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/arguments.hpp"

namespace sb {

namespace os {
class Topology;
}

inline constexpr std::size_t copy_task_limit = 1024;
inline constexpr std::int64_t batch_size_limit = 65536;
inline constexpr std::int64_t numa_node_limit = 65535;

/// The parameters that have an item for each task.
inline constexpr std::array copy_task_parameters = {"src_node",   "dst_node",   "cpu_node",    "size",
                                                    "iterations", "batch_size", "batch_submit"};

inline std::size_t listed_task_count(const Arguments& arguments) {
  std::size_t count = 0;
  for (const char* name : copy_task_parameters) {
    count = std::max(count, arguments.texts(name).size());
  }
  return count;
}

struct CopyTask {
  int cpu_node = 0;
  int source_node = 0;
  int destination_node = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> iterations;
  /// How many copies an iteration has.
  std::int64_t batch_size = 1;
  bool batch_submit = false;
  /// Where its thread runs.
  int cpu = 0;
};

struct CopyPlan {
  /// sw, hw or auto.
  std::string path = "sw";
  std::vector<CopyTask> tasks;
};

/// The tasks of the parameters or of the descriptor, each on a core of its own while the cores last.
/// Throws InputError, and Unavailable for a node that is not there.
CopyPlan plan_copies(const Arguments& arguments, const os::Topology& topology);

}  // namespace sb
