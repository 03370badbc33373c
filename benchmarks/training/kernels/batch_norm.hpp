#pragma once

#include "benchmarks/training/kernels/queue.hpp"

// cuDNN's graph API compiles a batch norm for each shape and direction, in 0.5 to 1 s each, and a DenseNet
// has over a hundred of those. These kernels serve every shape.
namespace sb::training {

/// output = relu(norm(input) + residual).
struct BatchNormWork {
  Shape shape;
  bool relu = false;
  const void* input = nullptr;
  /// May be null.
  const void* residual = nullptr;
  void* output = nullptr;
  const float* scale = nullptr;
  const float* shift = nullptr;
  float* mean = nullptr;
  float* inverse_deviation = nullptr;
  /// A bit for each element that the ReLU let through; null in inference.
  std::uint8_t* passed = nullptr;
};

void enqueue_batch_statistics(const Queue& queue, const BatchNormWork& work);
void enqueue_batch_norm(const Queue& queue, const BatchNormWork& work);
/// Leaves the residual's gradient in the first part of the output's.
void enqueue_batch_norm_backward(const Queue& queue, const BatchNormWork& work, Gradient output_gradient,
                                 void* input_gradient, void* scale_gradient, void* shift_gradient);

}  // namespace sb::training
