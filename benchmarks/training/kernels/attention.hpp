#pragma once

#include "benchmarks/training/kernels/queue.hpp"

namespace sb::training {

/// Turns the first `heads` heads of each row by its position, in place: forward, or back for a gradient.
void enqueue_rotation(const Queue& queue, const Shape& shape, int heads, int head_size, bool back,
                      void* values);

/// Over float32 scores, which have a row for each query and a column for each key.
struct SoftmaxWork {
  std::int64_t rows = 0;
  int length = 0;
  bool causal = false;
  float scale = 1;
  Dropout dropout;
  /// May be the scratch memory itself.
  float* probabilities = nullptr;
};

/// Takes the scores from the scratch memory, and leaves there the probabilities after dropout.
void enqueue_softmax(const Queue& queue, const SoftmaxWork& work);
/// Turns the gradient of those, in the scratch memory, into that of the scores. Applies dropout to
/// `probabilities`.
void enqueue_softmax_backward(const Queue& queue, const SoftmaxWork& work);

}  // namespace sb::training
