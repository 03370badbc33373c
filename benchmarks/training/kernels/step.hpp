#pragma once

#include "benchmarks/training/kernels/queue.hpp"

// What surrounds the layers in a step.
namespace sb::training {

enum class Moment { Began, PassesDone, Ended };

/// Records the time. A step's beginning also draws its dropout, and its end moves on to the next step.
void enqueue_mark(const Queue& queue, Moment moment);

/// This rank's samples: normal numbers in the first `channels`, or, if that is 0, token ids.
void enqueue_input(const Queue& queue, const Shape& shape, std::int64_t channels, void* input);

struct LossWork {
  Shape shape;
  int classes = 0;
  int label_classes = 0;
  const void* logits = nullptr;
  /// Of the mean loss times the loss scale; null in inference.
  void* gradient = nullptr;
};

/// Cross-entropy. The logits and the loss go into the hash of the results.
void enqueue_loss(const Queue& queue, const LossWork& work);

/// Adds to `hash` a hash of every bit and its place. `bytes` is a multiple of 16.
void enqueue_hash(const Queue& queue, const void* data, std::size_t bytes, unsigned long long* hash);

}  // namespace sb::training
