#include "benchmarks/network/gpcnet/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "benchmarks/network/traffic/end.hpp"
#include "core/random.hpp"

namespace sb::gpcnet {
namespace {

constexpr int root = 0;

bool is_one_sided(Shape shape) {
  return shape == Shape::RingGet || shape == Shape::RingPut || shape == Shape::PutIncast ||
         shape == Shape::GetBroadcast;
}

}  // namespace

int rank_in(MPI_Comm ranks) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return rank;
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return size;
}

std::vector<int> shuffled(int count, std::uint64_t seed) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int each) { return random_word(seed, each); });
  return order;
}

Exchange::Exchange(const Test& test, MPI_Comm ranks)
    : test_(test),
      ranks_(ranks),
      rank_(rank_in(ranks)),
      size_(size_of(ranks)),
      bytes_(static_cast<int>(test.message_bytes)),
      payload_(test.message_bytes) {
  const MPI_Aint bytes = offset(inbox() + senders().size() + 1);
  if (is_one_sided(test.shape)) {
    MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, ranks, static_cast<void*>(&memory_), &window_);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
  } else {
    MPI_Alloc_mem(bytes, MPI_INFO_NULL, static_cast<void*>(&memory_));
  }
}

Exchange::~Exchange() {
  if (window_ != MPI_WIN_NULL) {
    MPI_Win_unlock_all(window_);
    MPI_Win_free(&window_);
  } else {
    MPI_Free_mem(memory_);
  }
}

std::vector<int> Exchange::senders() const {
  std::vector<int> ranks;
  switch (test_.shape) {
    case Shape::RingSend:
    case Shape::RingGet:
    case Shape::RingPut:
      ranks.assign(test_.window, neighbours_[0]);
      ranks.insert(ranks.end(), test_.window, neighbours_[1]);
      break;
    case Shape::AllToAll:
    case Shape::PairwiseAllToAll:
      ranks.resize(size_);
      std::iota(ranks.begin(), ranks.end(), 0);
      break;
    case Shape::SendIncast:
    case Shape::PutIncast:
      ranks.resize(rank_ == root ? size_ - 1 : 0);
      std::iota(ranks.begin(), ranks.end(), 1);
      break;
    case Shape::GetBroadcast:
      ranks.assign(rank_ == root ? 0 : 1, root);
      break;
    case Shape::AllReduce:
      break;
  }
  return ranks;
}

/// Whole numbers whose sum a double holds exactly.
std::uint64_t Exchange::contribution(int rank) const {
  return random_word(seed_, rank) >> 32;
}

void Exchange::settle() const {
  if (window_ != MPI_WIN_NULL) {
    MPI_Win_sync(window_);
    MPI_Barrier(ranks_);
    MPI_Win_sync(window_);
  }
}

void Exchange::prepare(std::uint64_t seed) {
  seed_ = seed;
  std::vector<int> ring = shuffled(size_, seed);
  if (!test_.random_ring) {
    std::ranges::sort(ring);
  }
  const auto place = std::ranges::find(ring, rank_) - ring.begin();
  neighbours_ = {ring[(place + size_ - 1) % size_], ring[(place + 1) % size_]};
  senders_ = senders();

  const auto first = static_cast<std::int64_t>(seed);
  for (std::size_t index = 0; index < inbox(); ++index) {
    std::ranges::copy(payload_.message(first + rank_), slot(index));
  }
  for (std::size_t index = 0; index < senders_.size(); ++index) {
    std::ranges::copy(payload_.poison(first + senders_[index]), slot(inbox() + index));
  }
  if (test_.shape == Shape::AllReduce) {
    const std::array<double, 2> own_and_poison = {static_cast<double>(contribution(rank_)), -1};
    std::memcpy(slot(0), own_and_poison.data(), sizeof(own_and_poison));
  }
  settle();
}

void Exchange::step() {
  switch (test_.shape) {
    case Shape::RingSend:
      send_round_ring();
      break;
    case Shape::RingGet:
    case Shape::RingPut:
      reach_round_ring();
      break;
    case Shape::AllReduce:
      MPI_Allreduce(slot(0), slot(1), 1, MPI_DOUBLE, MPI_SUM, ranks_);
      break;
    case Shape::AllToAll:
      MPI_Alltoall(slot(0), bytes_, MPI_BYTE, slot(inbox()), bytes_, MPI_BYTE, ranks_);
      break;
    case Shape::PairwiseAllToAll:
      swap_pairwise();
      break;
    case Shape::SendIncast:
      send_to_root();
      break;
    case Shape::PutIncast:
      if (rank_ != root) {
        MPI_Put(slot(0), bytes_, MPI_BYTE, root, offset(rank_), bytes_, MPI_BYTE, window_);
        MPI_Win_flush(root, window_);
      }
      break;
    case Shape::GetBroadcast:
      if (rank_ != root) {
        MPI_Get(slot(1), bytes_, MPI_BYTE, root, 0, bytes_, MPI_BYTE, window_);
        MPI_Win_flush(root, window_);
      }
      break;
  }
  if (test_.ends_with_barrier) {
    MPI_Barrier(ranks_);
  }
}

/// A message's tag is the side on which its receiver has the sender, for in a ring of two both are one rank.
void Exchange::send_round_ring() {
  requests_.clear();
  for (int i = 0; i < test_.window; ++i) {
    for (int side = 0; side < 2; ++side) {
      MPI_Irecv(slot(1 + side * test_.window + i), bytes_, MPI_BYTE, neighbours_[side], side, ranks_,
                &requests_.emplace_back());
    }
  }
  for (int i = 0; i < test_.window; ++i) {
    for (int side = 0; side < 2; ++side) {
      MPI_Isend(slot(0), bytes_, MPI_BYTE, neighbours_[side], 1 - side, ranks_, &requests_.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void Exchange::reach_round_ring() {
  for (int i = 0; i < test_.window; ++i) {
    for (int side = 0; side < 2; ++side) {
      if (test_.shape == Shape::RingGet) {
        MPI_Get(slot(1 + side * test_.window + i), bytes_, MPI_BYTE, neighbours_[side], 0, bytes_, MPI_BYTE,
                window_);
      } else {
        MPI_Put(slot(0), bytes_, MPI_BYTE, neighbours_[side], offset(1 + (1 - side) * test_.window + i),
                bytes_, MPI_BYTE, window_);
      }
    }
  }
  for (const int neighbour : neighbours_) {
    MPI_Win_flush(neighbour, window_);
  }
}

void Exchange::swap_pairwise() {
  for (int distance = 0; distance < size_; ++distance) {
    const int from = (rank_ + size_ - distance) % size_;
    MPI_Sendrecv(slot(0), bytes_, MPI_BYTE, (rank_ + distance) % size_, 0, slot(1 + from), bytes_, MPI_BYTE,
                 from, 0, ranks_, MPI_STATUS_IGNORE);
  }
}

void Exchange::send_to_root() {
  if (rank_ != root) {
    MPI_Send(slot(0), bytes_, MPI_BYTE, root, 0, ranks_);
    return;
  }
  requests_.clear();
  for (const int sender : senders_) {
    MPI_Irecv(slot(sender), bytes_, MPI_BYTE, sender, 0, ranks_, &requests_.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void Exchange::check() {
  settle();
  for (std::size_t index = 0; index < senders_.size(); ++index) {
    payload_.verify({slot(inbox() + index), test_.message_bytes},
                    static_cast<std::int64_t>(seed_) + senders_[index]);
  }
  if (test_.shape == Shape::AllReduce) {
    double wanted = 0;
    for (int rank = 0; rank < size_; ++rank) {
      wanted += static_cast<double>(contribution(rank));
    }
    double sum = 0;
    std::memcpy(&sum, slot(1), sizeof(sum));
    if (sum != wanted) {
      throw network::WrongData(fmt::format("the sum is {}, not {}", sum, wanted));
    }
  }
}

}  // namespace sb::gpcnet
