#pragma once

#include "benchmarks/training/kernels/queue.hpp"

// Images are square, and `input` is always the shape before pooling.
namespace sb::training {

/// `choices` gets a byte for each output, which says where in its window it was. It may be null.
void enqueue_max_pool(const Queue& queue, const Shape& input, Window window, const void* values, void* output,
                      void* choices);
void enqueue_max_pool_backward(const Queue& queue, const Shape& input, Window window, const void* choices,
                               Gradient output_gradient, void* input_gradient);

/// Cuts `extent` pixels into `size` bins, which overlap where they do not divide.
struct Bins {
  int extent = 1;
  int size = 1;
};

void enqueue_average_pool(const Queue& queue, const Shape& input, Bins bins, const void* values,
                          void* output);
void enqueue_average_pool_backward(const Queue& queue, const Shape& input, Bins bins,
                                   Gradient output_gradient, void* input_gradient);

}  // namespace sb::training
