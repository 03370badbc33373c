#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/network/traffic/end.hpp"
#include "worker/context.hpp"

namespace sb::network {

/// Traffic between two ranks of the group.
struct Transfer {
  int server = 0;
  int client = 0;
  bool reversed = false;
};

enum class Ending {
  Measured,
  NotSetUp,  ///< One end could not be made, which says nothing of the other or of the link.
  Failed,
  WrongData,
};

/// How a transfer went. Every rank learns the same.
struct TransferResult {
  Ending ending = Ending::Measured;
  Estimate estimate;
  /// The rank that saw it go wrong, and what it saw.
  int witness = 0;
  std::string trouble;
  /// The witness could not be set up because its own part is broken, and not for lack of something.
  bool own_fault = false;
};

/// Runs the transfers at the same time. Every rank of the group calls it with the same ones. It ends whatever
/// becomes of any transfer, and the load stays on until the last one has its figure.
std::vector<TransferResult> run_heat(Context& context, std::span<const Transfer> transfers,
                                     const Traffic& traffic);

}  // namespace sb::network
