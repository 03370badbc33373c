#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "benchmarks/training/network.hpp"
#include "benchmarks/training/settings.hpp"
#include "gpu/device.hpp"

namespace sb::training {

enum class Pass { Forward, InputGradient, FilterGradient };

/// Operations of cuDNN's graph API, each on the best of its engines that always gives the same bits. None is
/// chosen by timing, which could choose otherwise on the next GPU. Layers of one shape share an operation.
class CudnnGraphs {
 public:
  /// Queues an operation on the tensors that its maker lists. Those that it does not have are given as null.
  using Call = std::function<void(const std::vector<const void*>& tensors)>;

  CudnnGraphs(gpu::Device& device, const Settings& settings);
  ~CudnnGraphs();

  /// Input, filter, output, bias. In a backward pass, gradients stand for the output and for what it
  /// computes.
  Call convolution(Pass pass, const Shape& input, const Shape& output, const Window& window,
                   bool bias_and_relu = false);
  /// Input, scale, shift, output, mean, inverse deviation.
  Call layer_norm(const Shape& shape, const LayerNorm& norm, bool centred);
  /// The same, with gradients for the shift and the output; then the gradients of the input and the scale.
  Call layer_norm_backward(const Shape& shape, bool centred);
  /// Queries, keys, values, output, statistics, dropout's seed and offset.
  Call attention(const Shape& input, const Attention& attention);
  /// The same; then the gradients of the output, the queries, the keys and the values; then each sample's
  /// length, twice.
  Call attention_backward(const Shape& input, const Attention& attention);

  /// Waits for the operations, some of which are being compiled. No Call may come before it.
  void finish();

 private:
  class Operations;

  std::unique_ptr<Operations> operations_;
};

}  // namespace sb::training
