#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/hardware.hpp"
#include "core/task.hpp"

// How a step, which names no hardware, becomes tasks on real hosts.
namespace sb {

struct Site {
  const std::string& host;
  const Hardware& hardware;
};

/// How many ranks the step has on a host. One that cannot run there still has a rank to say so.
int rank_count(const Step& step, const Hardware& hardware);

/// The result, less its task, of a step that cannot run on this hardware.
std::optional<Result> refusal(const Step& step, const Hardware& hardware);

/// The tasks of each of `sites`, which form one group. `id` gives the step and the round.
std::vector<std::vector<Task>> place(const Step& step, TaskId id, std::span<const Site> sites,
                                     std::optional<int> pattern_group);

}  // namespace sb
