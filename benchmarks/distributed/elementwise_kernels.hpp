#pragma once

#include "core/element.hpp"
#include "gpu/tally.hpp"

namespace sb {

enum class Function { Square, Relu, Sigmoid, Tanh };

struct Elementwise {
  Function function = Function::Square;
  Element element = Element::F32;
  std::size_t count = 0;
  void* input = nullptr;
  void* output = nullptr;
};

/// With random integers from -2 to 2.
void fill_input(const Elementwise& work, cudaStream_t stream);
void enqueue_elementwise(const Elementwise& work, cudaStream_t stream);
/// Against the five possible results, as the CPU works them out.
void check_output(const Elementwise& work, gpu::Mismatches* tally, cudaStream_t stream);

}  // namespace sb
