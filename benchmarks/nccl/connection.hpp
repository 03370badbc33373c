#pragma once

#include <any>
#include <memory>
#include <string>
#include <vector>

#include "worker/context.hpp"

struct ncclComm;  // NOLINT(readability-identifier-naming): the library's name.

namespace sb::nccl {

/// Where a process stands in a communicator.
struct Seats {
  int ranks = 1;
  int first_rank = 0;
  /// Of the GPUs that are `first_rank` and those after it.
  std::vector<int> ordinals;

  bool operator==(const Seats&) const = default;
};

struct Connection {
  Seats seats;
  /// The same in every process of one communicator.
  std::string id;
  /// One for each GPU.
  std::vector<std::unique_ptr<ncclComm, void (*)(ncclComm*)>> handles;
};

/// Joins the rest of the group. Joining takes seconds on a large one, and leaving up to one more, so the
/// `kept` connection of the job before serves again if every rank still has its seats in it.
std::shared_ptr<Connection> connect(Context& context, const Seats& seats, std::any kept);

}  // namespace sb::nccl
