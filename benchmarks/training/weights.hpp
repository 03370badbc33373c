#pragma once

#include "benchmarks/training/kernels/queue.hpp"
#include "benchmarks/training/memory_plan.hpp"
#include "gpu/cuda.hpp"

namespace sb::training {

/// A network's weights on the GPU; in training, with their gradients and the optimiser's averages.
class Weights {
 public:
  /// All the weights of one format.
  struct Store {
    Element element = Element::F32;
    gpu::Buffer values;
    gpu::Buffer gradients;
    gpu::Buffer means;
    gpu::Buffer squares;
  };

  /// The arguments must outlive it.
  Weights(const Network& network, const Settings& settings, const MemoryPlan& plan);

  const Store& store(bool wide) const { return wide ? wide_ : narrow_; }
  std::byte* values(int weight) const;
  std::byte* gradient(int weight) const;
  std::byte* gradients(const Bucket& bucket) const;

  /// Gives everything its first value, from the seed in the queue's state.
  void enqueue_start(Queue queue) const;
  void enqueue_update(Queue queue, const Bucket& bucket) const;
  /// Adds to the two hashes in the queue's state.
  void enqueue_hashes(const Queue& queue) const;

 private:
  Store make_store(Element element, std::size_t count) const;
  std::byte* within(gpu::Buffer Store::* array, bool wide, std::size_t offset) const;

  const Network& network_;
  const Settings& settings_;
  const MemoryPlan& plan_;
  Store narrow_;
  Store wide_;
};

}  // namespace sb::training
