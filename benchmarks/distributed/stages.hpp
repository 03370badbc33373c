#pragma once

#include <functional>
#include <span>
#include <string>

#include "benchmarks/distributed/elementwise_kernels.hpp"
#include "benchmarks/gemm/exact_product.hpp"
#include "benchmarks/nccl/communicator.hpp"

namespace sb {

/// One kernel of a step. Each has known inputs of its own, so that its output can be checked exactly
/// however deep the step is; the stream's order stands in for the flow of data.
struct Stage {
  std::function<void()> enqueue;
  /// Reports wrong data itself.
  std::function<bool()> is_right;
  Workload workload;
};

Stage product_stage(gpu::Device& device, const Product& product);
Stage elementwise_stage(gpu::Device& device, Function function, Element element, std::size_t count);
Stage collective_stage(Communicator& communicator, const Collective& collective, cudaStream_t stream);

/// The work of going through all the stages `times` times.
Workload workload_of(std::span<const Stage> stages, double times);
/// Checks every stage on every rank.
bool all_right(std::span<const Stage> stages, const Communicator& communicator);

}  // namespace sb
