#pragma once

#include <cstdint>
#include <string>

#include "benchmarks/network/verbs/memory.hpp"
#include "benchmarks/network/verbs/port.hpp"

namespace sb::network {

/// A reliable connection between our memory and the peer's. `port` and `memory` outlive it.
class QueuePair {
 public:
  static constexpr int send_depth = 128;
  static constexpr int receive_depth = 512;

  /// With `inline_small`, short messages go inside their work request, which saves the adapter a read.
  QueuePair(const Port& port, const Memory& memory, bool inline_small);

  /// What the peer's `connect` takes.
  std::string address() const;
  void connect(const std::string& peer_address);

  /// Moves `bytes` between two offsets. Unless `completes` is 0, its completion counts for that many
  /// requests.
  void post(ibv_wr_opcode opcode, std::size_t offset, std::size_t peer_offset, std::uint32_t bytes,
            int completes);
  void post_receive(std::size_t offset, std::uint32_t bytes);

  /// Counts what has completed, and says whether anything has. Throws Fault for a request that failed.
  bool poll();
  std::int64_t completed() const { return completed_; }
  std::int64_t received() const { return received_; }

 private:
  const Port& port_;
  std::uint64_t base_;
  const ibv_mr& region_;
  Owned<ibv_cq> completions_;
  std::uint32_t inline_bytes_;
  Owned<ibv_qp> pair_;
  std::uint32_t first_packet_;
  std::uint64_t peer_base_ = 0;
  std::uint32_t peer_key_ = 0;
  std::int64_t completed_ = 0;
  std::int64_t received_ = 0;
};

}  // namespace sb::network
