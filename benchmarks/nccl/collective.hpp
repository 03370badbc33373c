#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/element.hpp"
#include "core/random.hpp"

// The arithmetic of collectives, and the data that makes them checkable. Rank 0 is every root.
namespace sb {

enum class Operation { AllReduce, AllGather, Broadcast, Reduce, ReduceScatter, AllToAll };

/// In the enumerators' order.
std::vector<std::string> operation_names();
Operation operation_named(std::string_view name);

/// One collective of one size. Counts are of elements.
struct Collective {
  Operation operation = Operation::AllReduce;
  Element element = Element::F32;
  int ranks = 1;
  /// What NCCL is told: the whole buffer, or one rank's piece of it.
  std::size_t count = 0;

  /// Fits one into `bytes`. Pieces are whole 16-byte words, so a small size may leave a count of 0.
  static Collective of_size(Operation operation, Element element, int ranks, std::size_t bytes);

  constexpr bool has_pieces() const {
    return operation == Operation::AllGather || operation == Operation::ReduceScatter ||
           operation == Operation::AllToAll;
  }
  constexpr std::size_t whole_count() const { return has_pieces() ? count * ranks : count; }
  constexpr std::size_t send_count() const {
    return operation == Operation::AllGather ? count : whole_count();
  }
  constexpr std::size_t receive_count(int rank) const {
    if (operation == Operation::Reduce && rank != 0) {
      return 0;
    }
    return operation == Operation::ReduceScatter ? count : whole_count();
  }
  /// The size in metric names, and the bytes behind the algorithm bandwidth.
  constexpr std::size_t bytes() const { return bytes_of(element, whole_count()); }
  /// Bus bandwidth over algorithm bandwidth.
  double bus_factor() const;

  /// What `rank` sends at `index`: a difference of two random numbers, so that the sum over any number of
  /// ranks is known from two of them and is small enough for the format.
  constexpr int sent(int rank, std::size_t index) const { return mark(rank, index) - mark(rank + 1, index); }

  constexpr int expected(int rank, std::size_t index) const {
    switch (operation) {
      case Operation::Broadcast:
        return sent(0, index);
      case Operation::AllGather:
        return sent(static_cast<int>(index / count), index % count);
      case Operation::AllToAll:
        return sent(static_cast<int>(index / count), rank * count + index % count);
      default:
        index += operation == Operation::ReduceScatter ? rank * count : 0;
        return mark(0, index) - mark(ranks, index);
    }
  }

 private:
  constexpr int mark(int rank, std::size_t index) const {
    return random_integer(rank, index, bits_of(element) >= 32 ? 1000 : 2);
  }
};

/// From `smallest`, multiplied by `factor`, up to `largest`.
std::vector<std::size_t> size_sweep(std::size_t smallest, std::size_t largest, std::size_t factor);

/// A collective, and where its data starts in the sweep's buffers.
struct Placed {
  Collective collective;
  std::size_t offset = 0;

  std::size_t end() const { return offset + collective.bytes(); }
};

/// Parts a rising sweep into batches, whose sizes lie side by side and are sampled in turns. The small ones,
/// which time a host's drifting latency, make one batch, and each larger one makes its own.
std::vector<std::vector<Placed>> batches_of(const std::vector<Collective>& sweep);

std::vector<std::string> data_type_names();
/// Unsigned types sum to the same bits as signed ones.
Element element_named(std::string_view data_type);

}  // namespace sb
