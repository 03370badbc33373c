#pragma once

#include "benchmarks/training/kernels/queue.hpp"

// Here the queue's element is that of the weights at hand.
namespace sb::training {

struct StartWork {
  /// Which of the network's weights it is.
  int index = 0;
  Distribution start;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t padded_columns = 0;
  std::int64_t stored = 0;
  void* values = nullptr;
};

/// Gives a weight its first values.
void enqueue_start(const Queue& queue, const StartWork& work);

struct UpdateWork {
  Optimiser optimiser = Optimiser::Nesterov;
  float learning_rate = 0;
  /// The elements to update, within each of the arrays.
  std::size_t first = 0;
  std::size_t count = 0;
  void* values = nullptr;
  const void* gradients = nullptr;
  void* means = nullptr;
  /// Only for AdamW.
  void* squares = nullptr;
};

/// 16-bit results are rounded up or down at random, so that steps far below their spacing still add up.
void enqueue_update(const Queue& queue, const UpdateWork& work);

}  // namespace sb::training
