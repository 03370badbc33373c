#pragma once

#include <functional>
#include <vector>

#include "benchmarks/gemm/matmul.hpp"
#include "benchmarks/training/cudnn_graphs.hpp"
#include "benchmarks/training/kernels/queue.hpp"

// Turns a layer into the calls that queue its work.
namespace sb::training {

/// What all layers share. It outlives their passes.
struct Engine {
  Engine(gpu::Device& on, const Settings& given, std::size_t scratch_bytes);

  /// Puts values in GPU memory of their own, outside the plan.
  template <class Value>
  const Value* constant(const std::vector<Value>& values) {
    const gpu::Buffer& copy = constants.emplace_back(values.size() * sizeof(Value));
    gpu::check(
        cudaMemcpyAsync(copy.data(), values.data(), copy.bytes(), cudaMemcpyHostToDevice, queue.stream),
        "a copy");
    return copy.data<Value>();
  }

  gpu::Device& device;
  Settings settings;
  gpu::Buffer scratch;
  gpu::Buffer state{sizeof(StepState)};
  Queue queue;
  Blas blas{device.stream()};
  CudnnGraphs cudnn{device, settings};
  std::vector<gpu::Buffer> constants;
};

/// A layer's place in the network, with the addresses that the memory plan gave it. What it lacks is null.
struct Site {
  int index = 0;
  Shape in;
  Shape out;
  void* input = nullptr;
  void* second_input = nullptr;
  void* output = nullptr;
  std::byte* saved = nullptr;
  std::vector<void*> weights;

  // Only in training.
  Gradient output_gradient;
  void* input_gradient = nullptr;
  void* second_input_gradient = nullptr;
  bool accumulates = false;
  std::vector<void*> weight_gradients;

  void* weight(std::size_t which) const { return which < weights.size() ? weights[which] : nullptr; }
  void* weight_gradient(std::size_t which) const {
    return which < weight_gradients.size() ? weight_gradients[which] : nullptr;
  }
};

struct Passes {
  std::function<void()> forward;
  std::function<void()> backward;
  /// What depends on the weights or on the batch as a whole. It comes before the forward pass: in every step
  /// of training, but only in the first of inference.
  std::function<void()> prepare;
};

Passes passes_of(const Embedding& embedding, const Site& site, Engine& engine);
Passes passes_of(const Linear& linear, const Site& site, Engine& engine);
Passes passes_of(const Convolution& convolution, const Site& site, Engine& engine);
Passes passes_of(const LayerNorm& norm, const Site& site, Engine& engine);
Passes passes_of(const BatchNorm& norm, const Site& site, Engine& engine);
Passes passes_of(const Pointwise& pointwise, const Site& site, Engine& engine);
Passes passes_of(const SwiGlu& gate, const Site& site, Engine& engine);
Passes passes_of(const Attention& attention, const Site& site, Engine& engine);
Passes passes_of(const MaxPool& pool, const Site& site, Engine& engine);
Passes passes_of(const AveragePool& pool, const Site& site, Engine& engine);
Passes passes_of(const Concatenation& join, const Site& site, Engine& engine);
Passes passes_of(const Pick& pick, const Site& site, Engine& engine);
Passes passes_of(const Lstm& stack, const Site& site, Engine& engine);

}  // namespace sb::training
