#pragma once

#include "benchmarks/library/convolution_case.hpp"
#include "core/element.hpp"
#include "gpu/tally.hpp"

namespace sb {

/// Fills a tensor's whole extent with random integers from -2 to 2.
void fill_tensor(const Tensor& tensor, std::uint64_t seed, Element element, void* data, cudaStream_t stream);

/// The tensors again as signed bytes; the output's is not read.
struct PlainTensors {
  const std::int8_t* x;
  const std::int8_t* w;
  const std::int8_t* y;
};

/// Works out each element of the pass's output by its definition, in integers, and compares.
void check_convolution(const Convolution& convolution, const PlainTensors& inputs, Element element,
                       void* output, double tolerance, gpu::Mismatches* tally, cudaStream_t stream);

}  // namespace sb
