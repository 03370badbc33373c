#pragma once

#include "benchmarks/training/kernels/queue.hpp"

// Layers that only look up or rearrange. `shape` is that of the larger tensor.
namespace sb::training {

/// The last two may be null.
struct Tables {
  void* tokens = nullptr;
  void* positions = nullptr;
  void* token_types = nullptr;
};

/// Every token is of the first type.
void enqueue_embedding(const Queue& queue, const Shape& shape, const void* tokens, Tables tables,
                       void* output);
/// Writes the gradients of the first token_range tokens. Those of the others are always zero.
void enqueue_token_gradients(const Queue& queue, const Shape& shape, const void* tokens,
                             const void* output_gradient, void* table_gradient);

/// The first `left_channels` come from `left`, and the rest from `right`.
void enqueue_join(const Queue& queue, const Shape& shape, std::int64_t left_channels, const void* left,
                  const void* right, void* joined);
void enqueue_split(const Queue& queue, const Shape& shape, std::int64_t left_channels, Gradient joined,
                   void* left, void* right);

/// From [sample][position] to [position][sample].
void enqueue_positions_first(const Queue& queue, const Shape& shape, const void* input, void* output);

}  // namespace sb::training
