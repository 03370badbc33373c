#pragma once

#include "benchmarks/training/kernels/queue.hpp"

namespace sb::training {

/// output = dropout(function(input + bias)) + residual. The bias and the residual may be null.
struct PointwiseWork {
  Shape shape;
  Function function = Function::Identity;
  Dropout dropout;
  const void* input = nullptr;
  const void* bias = nullptr;
  const void* residual = nullptr;
  void* output = nullptr;
};

void enqueue_pointwise(const Queue& queue, const PointwiseWork& work);
/// ReLU reads the output, and the other functions the input. With a residual, the whole of the output's
/// gradient is left in its first part. `bias_gradient` may be null.
void enqueue_pointwise_backward(const Queue& queue, const PointwiseWork& work, Gradient output_gradient,
                                void* input_gradient, void* bias_gradient);

/// The input has twice the channels of `shape`.
void enqueue_swiglu(const Queue& queue, const Shape& shape, const void* input, void* output);
void enqueue_swiglu_backward(const Queue& queue, const Shape& shape, const void* input,
                             const void* output_gradient, void* input_gradient);

void enqueue_column_sums(const Queue& queue, std::int64_t rows, std::int64_t channels, const void* input,
                         void* sums);

}  // namespace sb::training
