#include "benchmarks/training/kernels/columns.cuh"
#include "benchmarks/training/kernels/pointwise.hpp"

namespace sb::training {
namespace {

/// A function's value and its slope.
struct Point {
  float value;
  float slope;
};

__device__ float sigmoid(float x) {
  return __fdividef(1, 1 + __expf(-x));
}

__device__ Point gelu(float x) {
  const float below = 0.5F + 0.5F * erff(x * static_cast<float>(M_SQRT1_2));
  constexpr auto density_at_zero = static_cast<float>(M_2_SQRTPI * M_SQRT1_2 / 2);
  return {x * below, below + x * density_at_zero * __expf(-0.5F * x * x)};
}

/// (1 + tanh y) / 2 is the sigmoid of 2y.
__device__ Point gelu_by_tanh(float x) {
  constexpr auto linear = static_cast<float>(2 * M_2_SQRTPI * M_SQRT1_2);
  constexpr float cubic = 0.044715F * linear;
  const float gate = sigmoid(x * (linear + cubic * x * x));
  return {x * gate, gate + x * gate * (1 - gate) * (linear + 3 * cubic * x * x)};
}

__device__ Point silu(float x) {
  const float gate = sigmoid(x);
  return {x * gate, gate + x * gate * (1 - gate)};
}

/// Calls `use(i, point)` for each element. The choice is made once for all of them.
template <class Use>
__device__ void evaluate(Function function, const Floats& x, Use use) {
  if (function == Function::Relu) {
    for_granule([&](int i) { use(i, Point{x[i] < 0 ? 0 : x[i], x[i] > 0 ? 1.0F : 0.0F}); });
  } else if (function == Function::Gelu) {
    for_granule([&](int i) { use(i, gelu(x[i])); });
  } else if (function == Function::GeluTanh) {
    for_granule([&](int i) { use(i, gelu_by_tanh(x[i])); });
  } else if (function == Function::Tanh) {
    for_granule([&](int i) {
      const float value = tanhf(x[i]);
      use(i, Point{value, 1 - value * value});
    });
  }
}

__device__ void drop(const Dropout& dropout, std::uint64_t seed, std::size_t at, Floats& values) {
  if (dropout.share > 0) {
    const RandomBits bits(seed + dropout.layer, at);
    for_granule([&](int i) { values[i] *= dropout_factor(dropout, bits[i]); });
  }
}

template <class T>
SB_COLUMN_KERNEL pointwise_kernel(Tiling tiling, PointwiseWork work, const StepState* state) {
  const Floats bias = unpack(fetch_optional<T>(work.bias, Tiling::column()));
  const std::uint64_t seed = state->dropout_seed;
  for_each_row<8 / sizeof(T), Direction::Up>(
      tiling,
      [&](int row) {
        return std::array{fetch<T>(work.input, tiling.at(row)),
                          fetch_optional<T>(work.residual, tiling.at(row))};
      },
      [&](int row, const auto& read) {
        Floats values = plus(unpack(read[0]), bias);
        evaluate(work.function, values, [&](int i, Point point) { values[i] = point.value; });
        drop(work.dropout, seed, tiling.at(row), values);
        store<T>(work.output, tiling.at(row), plus(values, unpack(read[1])));
      });
}

template <class T>
SB_COLUMN_KERNEL pointwise_backward_kernel(Tiling tiling, PointwiseWork work, Gradient output_gradient,
                                           void* input_gradient, Queue queue) {
  const bool relu = work.function == Function::Relu;
  const void* argument = work.function == Function::Identity ? nullptr : work.input;
  argument = relu ? work.output : argument;
  const Packed<T> bias = fetch_optional<T>(relu ? nullptr : work.bias, Tiling::column());
  const std::uint64_t seed = queue.state->dropout_seed;
  Floats sums{};
  for_each_row<4 / sizeof(T), Direction::Up>(
      tiling,
      [&](int row) {
        const std::size_t at = tiling.at(row);
        return std::array{fetch<T>(output_gradient.first, at), fetch_optional<T>(output_gradient.second, at),
                          fetch_optional<T>(argument, at)};
      },
      [&](int row, const auto& read) {
        Floats gradient = plus(unpack(read[0]), unpack(read[1]));
        if (work.residual != nullptr && output_gradient.second != nullptr) {
          store<T>(output_gradient.first, tiling.at(row), gradient);
        }
        drop(work.dropout, seed, tiling.at(row), gradient);
        evaluate(work.function, plus(unpack(read[2]), unpack(bias)),
                 [&](int i, Point point) { gradient[i] *= point.slope; });
        store<T>(input_gradient, tiling.at(row), gradient);
        sums = plus(sums, gradient);
      });
  store_partial_sums(tiling, sums, queue.scratch);
}

/// Forward without `output_gradient`, and backward with it.
template <class T>
SB_COLUMN_KERNEL swiglu_kernel(Tiling tiling, const void* input, const void* output_gradient, void* result) {
  const auto gate_at = [&](int row) { return 2 * tiling.at(row) - Tiling::column(); };
  for_each_row<4 / sizeof(T)>(
      tiling,
      [&](int row) {
        return std::array{fetch<T>(input, gate_at(row)), fetch<T>(input, gate_at(row) + tiling.columns),
                          fetch_optional<T>(output_gradient, tiling.at(row))};
      },
      [&](int row, const auto& read) {
        Floats gate = unpack(read[0]);
        Floats values = unpack(read[1]);
        if (output_gradient == nullptr) {
          for_granule([&](int i) { values[i] *= silu(gate[i]).value; });
          store<T>(result, tiling.at(row), values);
          return;
        }
        const Floats gradient = unpack(read[2]);
        for_granule([&](int i) {
          const Point point = silu(gate[i]);
          gate[i] = gradient[i] * values[i] * point.slope;
          values[i] = gradient[i] * point.value;
        });
        store<T>(result, gate_at(row), gate);
        store<T>(result, gate_at(row) + tiling.columns, values);
      });
}

template <class T>
SB_COLUMN_KERNEL column_sums_kernel(Tiling tiling, const void* input, void* partials) {
  Floats sums{};
  for_each_row<4>(
      tiling, [&](int row) { return fetch<T>(input, tiling.at(row)); },
      [&](int /*row*/, const Packed<T>& read) { sums = plus(sums, unpack(read)); });
  store_partial_sums(tiling, sums, partials);
}

}  // namespace

void enqueue_pointwise(const Queue& queue, const PointwiseWork& work) {
  const Tiling tiling(queue, work.shape.rows(), work.shape.channels);
  with_element(queue.element, [&](auto type) {
    pointwise_kernel<decltype(type)>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, work, queue.state);
  });
}

void enqueue_pointwise_backward(const Queue& queue, const PointwiseWork& work, Gradient output_gradient,
                                void* input_gradient, void* bias_gradient) {
  const Tiling tiling(queue, work.shape.rows(), work.shape.channels);
  with_element(queue.element, [&](auto type) {
    using T = decltype(type);
    pointwise_backward_kernel<T><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, work, output_gradient, input_gradient, queue);
    if (bias_gradient != nullptr) {
      finish_sums<1>(queue, tiling, StoreSum<T>{bias_gradient});
    }
  });
}

void enqueue_swiglu(const Queue& queue, const Shape& shape, const void* input, void* output) {
  enqueue_swiglu_backward(queue, shape, input, nullptr, output);
}

void enqueue_swiglu_backward(const Queue& queue, const Shape& shape, const void* input,
                             const void* output_gradient, void* input_gradient) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    swiglu_kernel<decltype(type)>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, input, output_gradient, input_gradient);
  });
}

void enqueue_column_sums(const Queue& queue, std::int64_t rows, std::int64_t channels, const void* input,
                         void* sums) {
  const Tiling tiling(queue, rows, channels);
  with_element(queue.element, [&](auto type) {
    using T = decltype(type);
    column_sums_kernel<T><<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, input, queue.scratch);
    finish_sums<1>(queue, tiling, StoreSum<T>{sums});
  });
}

}  // namespace sb::training
