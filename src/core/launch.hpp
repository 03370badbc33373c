#pragma once

#include <string>
#include <vector>

#include "core/shell_words.hpp"
#include "core/task.hpp"

namespace sb {

/// NUMA nodes by their system numbers. Empty means no demand.
struct Binding {
  std::vector<int> cpu_nodes;
  std::vector<int> memory_nodes;
};

/// How a task's process is started on its host.
struct Launch {
  /// What the step's `env` and `prefix` set. A worker is reused only while these and the wrapper stay.
  Variables settings;
  /// The program that the prefix puts in front of the worker, if any.
  std::vector<std::string> wrapper;
  /// What the prefix asks of numactl, which sb does itself.
  Binding binding;
  /// PROC_RANK, RANK, WORLD_SIZE and so on, with the settings on top.
  Variables variables;
};

/// Works out `env` and `prefix` against the host's `inherited` environment. Throws InputError.
Launch resolve_launch(const Task& task, const Variables& inherited);

}  // namespace sb
