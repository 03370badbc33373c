#include "benchmarks/training/passes.hpp"

#include "benchmarks/launch/launch_kernels.hpp"
#include "benchmarks/library/cudnn_library.hpp"
#include "benchmarks/training/kernels/batch_norm.hpp"
#include "benchmarks/training/kernels/movement.hpp"
#include "benchmarks/training/kernels/pointwise.hpp"
#include "benchmarks/training/kernels/pooling.hpp"
#include "benchmarks/training/kernels/step.hpp"
#include "benchmarks/training/memory_plan.hpp"

namespace sb::training {

Engine::Engine(gpu::Device& on, const Settings& given, std::size_t scratch_bytes)
    : device(on),
      settings(given),
      scratch(scratch_bytes),
      queue{settings.element(), device.stream(), device.attribute(cudaDevAttrMultiProcessorCount),
            scratch.data(), state.data<StepState>()} {}

Passes passes_of(const Embedding& /*embedding*/, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  const Shape& shape = site.out;
  return {[=] {
            enqueue_embedding(queue, shape, site.input, {site.weight(0), site.weight(1), site.weight(2)},
                              site.output);
          },
          [=] {
            const void* gradient = site.output_gradient.first;
            enqueue_token_gradients(queue, shape, site.input, gradient, site.weight_gradient(0));
            if (site.weight(1) != nullptr) {
              enqueue_column_sums(queue, shape.batch, shape.height * shape.channels, gradient,
                                  site.weight_gradient(1));
            }
            if (site.weight(2) != nullptr) {
              enqueue_column_sums(queue, shape.rows(), shape.channels, gradient, site.weight_gradient(2));
            }
          }};
}

Passes passes_of(const Convolution& convolution, const Site& site, Engine& engine) {
  const auto call = [&](Pass pass, bool biased = false) {
    return engine.cudnn.convolution(pass, site.in, site.out, convolution.window, biased);
  };
  const bool biased = site.weight(1) != nullptr;
  Passes passes{[=, to_output = call(Pass::Forward, biased)] {
    to_output({site.input, site.weight(0), site.output, site.weight(1)});
  }};
  if (engine.settings.training) {
    passes.backward = [=, queue = engine.queue, to_filter = call(Pass::FilterGradient),
                       to_input = site.input_gradient != nullptr ? call(Pass::InputGradient) : nullptr] {
      void* gradient = site.output_gradient.first;
      if (biased) {
        enqueue_pointwise_backward(queue,
                                   {.shape = site.out, .function = Function::Relu, .output = site.output},
                                   site.output_gradient, gradient, site.weight_gradient(1));
      }
      to_filter({site.input, site.weight_gradient(0), gradient});
      if (to_input) {
        to_input({site.input_gradient, site.weight(0), gradient});
      }
    };
  }
  return passes;
}

Passes passes_of(const LayerNorm& norm, const Site& site, Engine& engine) {
  const bool centred = site.weight(1) != nullptr;
  const void* inverse_deviation = site.saved;
  const void* mean =
      centred && engine.settings.training
          ? site.saved + round_up(site.in.rows() * std::int64_t{sizeof(float)}, block_alignment)
          : nullptr;
  // In cuDNN 9.14 a norm can start before the product in front of it has written its input. An empty kernel
  // between the two has to wait. 9.19 is the first version seen to do without.
  const auto separate = [needed = SB_CUDNN(cudnnGetVersion)() < 91900, stream = engine.queue.stream] {
    if (needed) {
      launch_empty_kernel(stream);
    }
  };
  Passes passes{[=, call = engine.cudnn.layer_norm(site.in, norm, centred)] {
    separate();
    call({site.input, site.weight(0), site.weight(1), site.output, mean, inverse_deviation});
  }};
  if (engine.settings.training) {
    passes.backward = [=, call = engine.cudnn.layer_norm_backward(site.in, centred)] {
      separate();
      call({site.input, site.weight(0), site.weight_gradient(1), site.output_gradient.first, mean,
            inverse_deviation, site.input_gradient, site.weight_gradient(0)});
    };
  }
  return passes;
}

Passes passes_of(const BatchNorm& norm, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  auto* statistics = reinterpret_cast<float*>(site.saved);
  auto* passed = reinterpret_cast<std::uint8_t*>(statistics + 2 * site.in.channels);
  const BatchNormWork work{.shape = site.in,
                           .relu = norm.relu,
                           .input = site.input,
                           .residual = site.second_input,
                           .output = site.output,
                           .scale = static_cast<float*>(site.weight(0)),
                           .shift = static_cast<float*>(site.weight(1)),
                           .mean = statistics,
                           .inverse_deviation = statistics + site.in.channels,
                           .passed = norm.relu && engine.settings.training ? passed : nullptr};
  return {[=] { enqueue_batch_norm(queue, work); },
          [=] {
            enqueue_batch_norm_backward(queue, work, site.output_gradient, site.input_gradient,
                                        site.weight_gradient(0), site.weight_gradient(1));
          },
          [=] { enqueue_batch_statistics(queue, work); }};
}

Passes passes_of(const Pointwise& pointwise, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  const PointwiseWork work{.shape = site.in,
                           .function = pointwise.function,
                           .dropout = {engine.settings.training ? pointwise.dropout : 0, site.index},
                           .input = site.input,
                           .bias = site.weight(0),
                           .residual = site.second_input,
                           .output = site.output};
  return {[=] { enqueue_pointwise(queue, work); },
          [=] {
            enqueue_pointwise_backward(queue, work, site.output_gradient, site.input_gradient,
                                       site.weight_gradient(0));
          }};
}

Passes passes_of(const SwiGlu& /*gate*/, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  return {[=] { enqueue_swiglu(queue, site.out, site.input, site.output); },
          [=] {
            enqueue_swiglu_backward(queue, site.out, site.input, site.output_gradient.first,
                                    site.input_gradient);
          }};
}

Passes passes_of(const MaxPool& pool, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  return {[=] { enqueue_max_pool(queue, site.in, pool.window, site.input, site.output, site.saved); },
          [=] {
            enqueue_max_pool_backward(queue, site.in, pool.window, site.saved, site.output_gradient,
                                      site.input_gradient);
          }};
}

Passes passes_of(const AveragePool& pool, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  const Bins bins{pool.extent, pool.size};
  return {[=] { enqueue_average_pool(queue, site.in, bins, site.input, site.output); },
          [=] {
            enqueue_average_pool_backward(queue, site.in, bins, site.output_gradient, site.input_gradient);
          }};
}

Passes passes_of(const Concatenation& /*join*/, const Site& site, Engine& engine) {
  const Queue& queue = engine.queue;
  return {
      [=] { enqueue_join(queue, site.out, site.in.channels, site.input, site.second_input, site.output); },
      [=] {
        enqueue_split(queue, site.out, site.in.channels, site.output_gradient, site.input_gradient,
                      site.second_input_gradient);
      }};
}

Passes passes_of(const Pick& pick, const Site& site, Engine& engine) {
  const std::size_t position_bytes = bytes_of(engine.queue.element, site.in.width * site.in.channels);
  const std::size_t sequence_bytes = position_bytes * site.in.height;
  cudaStream_t stream = engine.queue.stream;
  const auto picked = [=](void* sequences) {
    return static_cast<std::byte*>(sequences) + pick.position * position_bytes;
  };
  const auto copy = [=](void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch) {
    gpu::check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, position_bytes, site.in.batch,
                                 cudaMemcpyDeviceToDevice, stream),
               "a copy");
  };
  return {[=] { copy(site.output, position_bytes, picked(site.input), sequence_bytes); },
          [=] {
            gpu::check(cudaMemsetAsync(site.input_gradient, 0, sequence_bytes * site.in.batch, stream),
                       "clearing gradients");
            copy(picked(site.input_gradient), sequence_bytes, site.output_gradient.first, position_bytes);
          }};
}

}  // namespace sb::training
