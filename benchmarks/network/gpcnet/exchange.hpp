#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "benchmarks/network/gpcnet/tests.hpp"
#include "benchmarks/network/traffic/payload.hpp"

namespace sb::gpcnet {

int rank_in(MPI_Comm ranks);
int size_of(MPI_Comm ranks);

/// 0 to `count` - 1, in an order that is the same on every host.
std::vector<int> shuffled(int count, std::uint64_t seed);

/// One test's traffic among ranks that are all on different hosts. They all make the same calls.
class Exchange {
 public:
  Exchange(const Test& test, MPI_Comm ranks);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  /// Forms ring number `seed`, with new data to send and poison where it arrives.
  void prepare(std::uint64_t seed);
  /// One iteration.
  void step();
  /// Throws WrongData.
  void check();

 private:
  std::byte* slot(std::size_t index) const { return memory_ + index * test_.message_bytes; }
  MPI_Aint offset(std::size_t index) const { return static_cast<MPI_Aint>(index * test_.message_bytes); }
  /// The first slot for what arrives; those before it hold what this rank sends.
  std::size_t inbox() const { return test_.shape == Shape::AllToAll ? size_ : 1; }
  std::vector<int> senders() const;
  std::uint64_t contribution(int rank) const;
  /// Orders this rank's loads and stores with the others' puts and gets.
  void settle() const;

  void send_round_ring();
  void reach_round_ring();
  void swap_pairwise();
  void send_to_root();

  Test test_;
  MPI_Comm ranks_;
  int rank_;
  int size_;
  int bytes_;
  network::Payload payload_;
  std::uint64_t seed_ = 0;
  /// Left and right.
  std::array<int, 2> neighbours_{};
  /// For each slot of the inbox, the rank whose message belongs there.
  std::vector<int> senders_;
  std::byte* memory_ = nullptr;
  MPI_Win window_ = MPI_WIN_NULL;
  std::vector<MPI_Request> requests_;
};

}  // namespace sb::gpcnet
