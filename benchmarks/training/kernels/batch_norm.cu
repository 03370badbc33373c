#include "benchmarks/training/kernels/batch_norm.hpp"
#include "benchmarks/training/kernels/columns.cuh"

namespace sb::training {
namespace {

constexpr double epsilon = 1e-5;

__device__ Floats own_channels(const float* values) {
  return load<float>(values, Tiling::column());
}

template <class T>
SB_COLUMN_KERNEL statistics_kernel(Tiling tiling, const void* input, void* partials) {
  Floats sums{};
  Floats squares{};
  for_each_row<4, Direction::Up>(
      tiling, [&](int row) { return fetch<T>(input, tiling.at(row)); },
      [&](int /*row*/, const Packed<T>& read) {
        const Floats x = unpack(read);
        for_granule([&](int i) {
          sums[i] += x[i];
          squares[i] += x[i] * x[i];
        });
      });
  store_partial_sums(tiling, sums, partials, 0);
  store_partial_sums(tiling, squares, partials, 1);
}

struct FinishStatistics {
  BatchNormWork work;

  __device__ void operator()(std::size_t channel, const std::array<float, 2>& sums) const {
    const double share = 1.0 / work.shape.rows();
    const double mean = sums[0] * share;
    work.mean[channel] = static_cast<float>(mean);
    work.inverse_deviation[channel] =
        rsqrtf(static_cast<float>(fmax(sums[1] * share - mean * mean, 0.0) + epsilon));
  }
};

template <class T>
SB_COLUMN_KERNEL normalise_kernel(Tiling tiling, BatchNormWork work) {
  Floats gain = own_channels(work.scale);
  Floats offset = own_channels(work.shift);
  const Floats mean = own_channels(work.mean);
  const Floats inverse_deviation = own_channels(work.inverse_deviation);
  for_granule([&](int i) {
    gain[i] *= inverse_deviation[i];
    offset[i] -= gain[i] * mean[i];
  });
  for_each_row<8 / sizeof(T)>(
      tiling,
      [&](int row) {
        return std::array{fetch<T>(work.input, tiling.at(row)),
                          fetch_optional<T>(work.residual, tiling.at(row))};
      },
      [&](int row, const auto& read) {
        const Floats x = unpack(read[0]);
        Floats y = unpack(read[1]);
        unsigned passed = 0;
        for_granule([&](int i) {
          y[i] += gain[i] * x[i] + offset[i];
          y[i] = work.relu && y[i] < 0 ? 0 : y[i];
          passed |= (y[i] > 0 ? 1U : 0U) << i;
        });
        store<T>(work.output, tiling.at(row), y);
        if (work.passed != nullptr) {
          work.passed[tiling.at(row)] = passed;
        }
      });
}

template <class T>
struct BackwardRead {
  Packed<T> input;
  Packed<T> first;
  Packed<T> second;
  unsigned passed;

  __device__ static BackwardRead at(std::size_t index, const BatchNormWork& work, const Gradient& gradient) {
    return {fetch<T>(work.input, index), fetch<T>(gradient.first, index),
            fetch_optional<T>(gradient.second, index), work.passed != nullptr ? work.passed[index] : ~0U};
  }

  /// The gradient in front of the ReLU.
  __device__ Floats gradient() const {
    Floats sum = plus(unpack(first), unpack(second));
    for_granule([&](int i) { sum[i] = ((passed >> i) & 1) != 0 ? sum[i] : 0; });
    return sum;
  }
};

template <class T>
SB_COLUMN_KERNEL gradient_sums_kernel(Tiling tiling, BatchNormWork work, Gradient output_gradient,
                                      void* partials) {
  const Floats mean = own_channels(work.mean);
  Floats sums{};
  Floats products{};
  for_each_row<4 / sizeof(T), Direction::Up>(
      tiling, [&](int row) { return BackwardRead<T>::at(tiling.at(row), work, output_gradient); },
      [&](int row, const BackwardRead<T>& read) {
        const Floats x = unpack(read.input);
        const Floats gradient = read.gradient();
        if (work.residual != nullptr || output_gradient.second != nullptr) {
          store<T>(output_gradient.first, tiling.at(row), gradient);
        }
        for_granule([&](int i) {
          sums[i] += gradient[i];
          products[i] += gradient[i] * (x[i] - mean[i]);
        });
      });
  store_partial_sums(tiling, sums, partials, 0);
  store_partial_sums(tiling, products, partials, 1);
}

struct WeightGradients {
  const float* inverse_deviation;
  float* scale;
  float* shift;

  __device__ void operator()(std::size_t channel, const std::array<float, 2>& sums) const {
    shift[channel] = sums[0];
    scale[channel] = sums[1] * inverse_deviation[channel];
  }
};

/// The input's gradient is linear in the output's gradient and in the input.
template <class T>
SB_COLUMN_KERNEL input_gradient_kernel(Tiling tiling, BatchNormWork work, WeightGradients sums,
                                       void* output_gradient, void* input_gradient) {
  Floats by_gradient = own_channels(work.scale);
  Floats by_input = own_channels(sums.scale);
  Floats constant = own_channels(sums.shift);
  const Floats mean = own_channels(work.mean);
  const Floats inverse_deviation = own_channels(work.inverse_deviation);
  const float share = 1.0F / tiling.rows;
  for_granule([&](int i) {
    by_gradient[i] *= inverse_deviation[i];
    by_input[i] *= -by_gradient[i] * inverse_deviation[i] * share;
    constant[i] = -by_gradient[i] * constant[i] * share - by_input[i] * mean[i];
  });
  for_each_row<4 / sizeof(T)>(
      tiling, [&](int row) { return BackwardRead<T>::at(tiling.at(row), work, {output_gradient}); },
      [&](int row, const BackwardRead<T>& read) {
        const Floats x = unpack(read.input);
        Floats gradient = read.gradient();
        for_granule(
            [&](int i) { gradient[i] = by_gradient[i] * gradient[i] + by_input[i] * x[i] + constant[i]; });
        store<T>(input_gradient, tiling.at(row), gradient);
      });
}

}  // namespace

void enqueue_batch_statistics(const Queue& queue, const BatchNormWork& work) {
  const Tiling tiling(queue, work.shape.rows(), work.shape.channels);
  with_element(queue.element, [&](auto type) {
    statistics_kernel<decltype(type)>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, work.input, queue.scratch);
  });
  finish_sums<2>(queue, tiling, FinishStatistics{work});
}

void enqueue_batch_norm(const Queue& queue, const BatchNormWork& work) {
  const Tiling tiling(queue, work.shape.rows(), work.shape.channels);
  with_element(queue.element, [&](auto type) {
    normalise_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, work);
  });
}

void enqueue_batch_norm_backward(const Queue& queue, const BatchNormWork& work, Gradient output_gradient,
                                 void* input_gradient, void* scale_gradient, void* shift_gradient) {
  const Tiling tiling(queue, work.shape.rows(), work.shape.channels);
  const WeightGradients sums{work.inverse_deviation, static_cast<float*>(scale_gradient),
                             static_cast<float*>(shift_gradient)};
  with_element(queue.element, [&](auto type) {
    using T = decltype(type);
    gradient_sums_kernel<T>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, work, output_gradient, queue.scratch);
    finish_sums<2>(queue, tiling, sums);
    input_gradient_kernel<T><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, work, sums, output_gradient.first, input_gradient);
  });
}

}  // namespace sb::training
