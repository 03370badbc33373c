#include "benchmarks/training/kernels/columns.cuh"
#include "benchmarks/training/kernels/pooling.hpp"

namespace sb::training {
namespace {

/// From `begin` up to, but without, `end`.
struct Range {
  int begin;
  int end;
};

/// A row's place in a batch of square images.
struct Pixel {
  __device__ Pixel(unsigned row, unsigned size)
      : image(static_cast<int>(row / size / size)),
        y(static_cast<int>(row / size % size)),
        x(static_cast<int>(row % size)) {}

  int image;
  int y;
  int x;
};

/// Calls `action(y, x, row)` for the pixels of another image, `size` wide, that `range_of` ties to `pixel`.
template <class RangeOf, class Action>
__device__ void for_tied_pixels(const Pixel& pixel, int size, RangeOf range_of, Action action) {
  const Range rows = range_of(pixel.y);
  const Range columns = range_of(pixel.x);
  for (int y = rows.begin; y < min(rows.end, size); ++y) {
    for (int x = columns.begin; x < min(columns.end, size); ++x) {
      action(y, x, (pixel.image * size + y) * size + x);
    }
  }
}

struct Sizes {
  int input;
  int output;
};

using Choices = std::array<std::uint8_t, granule>;

struct alignas(granule) PackedChoices {
  Choices taps;
};

/// Where input (y, x) lies in the window of output (output_y, output_x).
__device__ int tap(const Window& window, int y, int x, int output_y, int output_x) {
  return (y + window.padding - output_y * window.stride) * window.size + x + window.padding -
         output_x * window.stride;
}

template <class T>
__global__ void max_pool_kernel(Tiling tiling, Sizes sizes, Window window, const void* values, void* output,
                                void* choices) {
  const auto inputs_of = [&](int at) {
    const int begin = at * window.stride - window.padding;
    return Range{max(begin, 0), begin + window.size};
  };
  for_each_row(tiling, [&](int row) {
    const Pixel pixel(row, sizes.output);
    Floats best;
    std::array<int, granule> taps{};
    for_granule([&](int i) { best[i] = -INFINITY; });
    for_tied_pixels(pixel, sizes.input, inputs_of, [&](int y, int x, int source) {
      const Floats candidate = load<T>(values, tiling.at(source));
      const int here = tap(window, y, x, pixel.y, pixel.x);
      for_granule([&](int i) {
        // What is not a number wins, so that it reaches the loss.
        if (candidate[i] > best[i] || isnan(candidate[i])) {
          best[i] = candidate[i];
          taps[i] = here;
        }
      });
    });
    store<T>(output, tiling.at(row), best);
    if (choices != nullptr) {
      PackedChoices packed;
      for_granule([&](int i) { packed.taps[i] = taps[i]; });
      static_cast<PackedChoices*>(choices)[tiling.at(row)] = packed;
    }
  });
}

template <class T>
__global__ void max_pool_backward_kernel(Tiling tiling, Sizes sizes, Window window, const void* choices,
                                         Gradient output_gradient, void* input_gradient) {
  const auto outputs_of = [&](int at) {
    return Range{max(at + window.padding - window.size + window.stride, 0) / window.stride,
                 (at + window.padding) / window.stride + 1};
  };
  for_each_row(tiling, [&](int row) {
    const Pixel pixel(row, sizes.input);
    Floats sum{};
    for_tied_pixels(pixel, sizes.output, outputs_of, [&](int y, int x, int target) {
      const PackedChoices chosen = static_cast<const PackedChoices*>(choices)[tiling.at(target)];
      const Floats gradient = load<T>(output_gradient, tiling.at(target));
      const int here = tap(window, pixel.y, pixel.x, y, x);
      for_granule([&](int i) { sum[i] += chosen.taps[i] == here ? gradient[i] : 0; });
    });
    store<T>(input_gradient, tiling.at(row), sum);
  });
}

/// The parts of a line of `to` that overlap part `at` of the same line cut into `from`.
__device__ Range overlap(int at, int from, int to) {
  return {at * to / from, ((at + 1) * to + from - 1) / from};
}

__device__ float share_of_bin(const Bins& bins, int y, int x) {
  const Range rows = overlap(y, bins.size, bins.extent);
  const Range columns = overlap(x, bins.size, bins.extent);
  return 1.0F / ((rows.end - rows.begin) * (columns.end - columns.begin));
}

template <class T>
__global__ void average_pool_kernel(Tiling tiling, int input_size, Bins bins, const void* values,
                                    void* output) {
  for_each_row(tiling, [&](int row) {
    const Pixel pixel(row, bins.size);
    Floats sum{};
    for_tied_pixels(
        pixel, input_size, [&](int at) { return overlap(at, bins.size, bins.extent); },
        [&](int /*y*/, int /*x*/, int source) { sum = plus(sum, load<T>(values, tiling.at(source))); });
    const float share = share_of_bin(bins, pixel.y, pixel.x);
    for_granule([&](int i) { sum[i] *= share; });
    store<T>(output, tiling.at(row), sum);
  });
}

template <class T>
__global__ void average_pool_backward_kernel(Tiling tiling, int input_size, Bins bins,
                                             Gradient output_gradient, void* input_gradient) {
  for_each_row(tiling, [&](int row) {
    Floats sum{};
    for_tied_pixels(
        Pixel(row, input_size), bins.size, [&](int at) { return overlap(at, bins.extent, bins.size); },
        [&](int y, int x, int target) {
          const Floats gradient = load<T>(output_gradient, tiling.at(target));
          const float share = share_of_bin(bins, y, x);
          for_granule([&](int i) { sum[i] += share * gradient[i]; });
        });
    store<T>(input_gradient, tiling.at(row), sum);
  });
}

/// Each thread has one load in flight, so it takes many more threads to fill the memory's pipeline.
Tiling image_tiling(const Queue& queue, const Shape& input, int size) {
  constexpr unsigned more = 16;
  Tiling tiling(queue, input.batch * size * size, input.channels);
  tiling.grid.y = std::min(more * tiling.grid.y, (tiling.rows + tiling.block.y - 1) / tiling.block.y);
  return tiling;
}

Sizes sizes_of(const Shape& input, const Window& window) {
  return {static_cast<int>(input.height), static_cast<int>(window.output_size(input.height))};
}

}  // namespace

void enqueue_max_pool(const Queue& queue, const Shape& input, Window window, const void* values, void* output,
                      void* choices) {
  const Sizes sizes = sizes_of(input, window);
  const Tiling tiling = image_tiling(queue, input, sizes.output);
  with_element(queue.element, [&](auto type) {
    max_pool_kernel<decltype(type)>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, sizes, window, values, output, choices);
  });
}

void enqueue_max_pool_backward(const Queue& queue, const Shape& input, Window window, const void* choices,
                               Gradient output_gradient, void* input_gradient) {
  const Sizes sizes = sizes_of(input, window);
  const Tiling tiling = image_tiling(queue, input, sizes.input);
  with_element(queue.element, [&](auto type) {
    max_pool_backward_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, sizes, window, choices, output_gradient, input_gradient);
  });
}

void enqueue_average_pool(const Queue& queue, const Shape& input, Bins bins, const void* values,
                          void* output) {
  const Tiling tiling = image_tiling(queue, input, bins.size);
  with_element(queue.element, [&](auto type) {
    average_pool_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, static_cast<int>(input.height), bins, values, output);
  });
}

void enqueue_average_pool_backward(const Queue& queue, const Shape& input, Bins bins,
                                   Gradient output_gradient, void* input_gradient) {
  const auto size = static_cast<int>(input.height);
  const Tiling tiling = image_tiling(queue, input, size);
  with_element(queue.element, [&](auto type) {
    average_pool_backward_kernel<decltype(type)>
        <<<tiling.grid, tiling.block, 0, queue.stream>>>(tiling, size, bins, output_gradient, input_gradient);
  });
}

}  // namespace sb::training
