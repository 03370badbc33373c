#include "benchmarks/training/kernels/columns.cuh"
#include "benchmarks/training/kernels/movement.hpp"

namespace sb::training {
namespace {

template <class T>
SB_COLUMN_KERNEL embedding_kernel(Tiling tiling, int length, const int* tokens, Tables tables, void* output) {
  const Floats type = unpack(fetch_optional<T>(tables.token_types, Tiling::column()));
  for_each_row(tiling, [&](int row) {
    const Floats position = unpack(fetch_optional<T>(tables.positions, tiling.at(row % length)));
    store<T>(output, tiling.at(row),
             plus(plus(load<T>(tables.tokens, tiling.at(tokens[row])), type), position));
  });
}

/// Each block sums the rows of one token.
template <class T>
__global__ void token_gradients_kernel(Tiling tiling, const int* tokens, const void* output_gradient,
                                       void* partials) {
  Floats sum{};
  for_each_row<8>(
      tiling, [&](int row) { return tokens[row]; },
      [&](int row, int token) {
        if (token == static_cast<int>(blockIdx.z)) {
          sum = plus(sum, load<T>(output_gradient, tiling.at(row)));
        }
      });
  store_partial_sums(tiling, sum, partials, blockIdx.z);
}

/// Where a thread's column of a joined tensor lies in one of its two parts.
struct Part {
  __device__ Part(const Tiling& tiling, int left_columns)
      : is_left(Tiling::column() < left_columns),
        columns(is_left ? left_columns : tiling.columns - left_columns),
        column(Tiling::column() - (is_left ? 0 : left_columns)) {}

  __device__ std::size_t at(int row) const { return static_cast<std::size_t>(row) * columns + column; }

  bool is_left;
  int columns;
  int column;
};

template <class T>
SB_COLUMN_KERNEL join_kernel(Tiling tiling, int left_columns, const void* left, const void* right,
                             void* joined) {
  const Part part(tiling, left_columns);
  for_each_row<4, Direction::Up>(
      tiling, [&](int row) { return fetch<T>(part.is_left ? left : right, part.at(row)); },
      [&](int row, const Packed<T>& read) { static_cast<Packed<T>*>(joined)[tiling.at(row)] = read; });
}

template <class T>
SB_COLUMN_KERNEL split_kernel(Tiling tiling, int left_columns, Gradient joined, void* left, void* right) {
  const Part part(tiling, left_columns);
  for_each_row<2, Direction::Up>(
      tiling, [&](int row) { return load<T>(joined, tiling.at(row)); },
      [&](int row, const Floats& sum) { store<T>(part.is_left ? left : right, part.at(row), sum); });
}

template <class T>
SB_COLUMN_KERNEL positions_first_kernel(Tiling tiling, int batch, int length, const void* input,
                                        void* output) {
  for_each_row(tiling, [&](int row) {
    static_cast<Packed<T>*>(output)[tiling.at(row % length * batch + row / length)] =
        fetch<T>(input, tiling.at(row));
  });
}

}  // namespace

void enqueue_embedding(const Queue& queue, const Shape& shape, const void* tokens, Tables tables,
                       void* output) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    embedding_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, static_cast<int>(shape.height), static_cast<const int*>(tokens), tables, output);
  });
}

void enqueue_token_gradients(const Queue& queue, const Shape& shape, const void* tokens,
                             const void* output_gradient, void* table_gradient) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    using T = decltype(type);
    token_gradients_kernel<T><<<dim3(tiling.grid.x, 1, token_range), tiling.block, 0, queue.stream>>>(
        tiling, static_cast<const int*>(tokens), output_gradient, queue.scratch);
    finish_sums<1>(queue, Tiling(queue, 1, token_range * shape.channels), StoreSum<T>{table_gradient});
  });
}

void enqueue_join(const Queue& queue, const Shape& shape, std::int64_t left_channels, const void* left,
                  const void* right, void* joined) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    join_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, static_cast<int>(left_channels / granule), left, right, joined);
  });
}

void enqueue_split(const Queue& queue, const Shape& shape, std::int64_t left_channels, Gradient joined,
                   void* left, void* right) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    split_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, static_cast<int>(left_channels / granule), joined, left, right);
  });
}

void enqueue_positions_first(const Queue& queue, const Shape& shape, const void* input, void* output) {
  const Tiling tiling(queue, shape.rows(), shape.channels);
  with_element(queue.element, [&](auto type) {
    positions_first_kernel<decltype(type)><<<tiling.grid, tiling.block, 0, queue.stream>>>(
        tiling, static_cast<int>(shape.batch), static_cast<int>(shape.height), input, output);
  });
}

}  // namespace sb::training
