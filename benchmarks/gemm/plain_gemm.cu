#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <type_traits>

#include "benchmarks/gemm/plain_gemm.hpp"

namespace sb {
namespace {

// A block of 16 by 16 threads makes a tile of 128 by 128 packs, 8 by 8 a thread. A pack is what one
// instruction multiplies: a double, or the halves of two neighbouring rows.
constexpr int side = 16;
constexpr int per_thread = 8;
constexpr int tile = side * per_thread;
constexpr int depth = 8;
constexpr int stages = 3;

__device__ double multiply_add(double a, double b, double sum) {
  return fma(a, b, sum);
}
__device__ __half2 multiply_add(const __half2& a, const __half2& b, const __half2& sum) {
  return __hfma2(a, b, sum);
}

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers.

/// The widest access of one thread.
template <class Item>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(Item);
  Item items[size];
};

__device__ double spread(const Chunk<double>& chunk, int index) {
  return chunk.items[index];
}

/// The selector hangs on blockIdx.z, which is 0, so that the compiler cannot fold the spreading into each
/// multiply-add: in that form only one of the SM's two fp16 pipes can take it.
__device__ __half2 spread(const Chunk<__half>& chunk, int index) {
  const unsigned pair = reinterpret_cast<const unsigned*>(chunk.items)[index / 2];
  const unsigned twice = __byte_perm(pair, 0, (index % 2 == 0 ? 0x1010 : 0x3232) + blockIdx.z);
  return reinterpret_cast<const __half2&>(twice);
}

/// `depth` columns of one tile's rows.
template <class Item>
struct Slab {
  static constexpr int chunks = tile / Chunk<Item>::size;
  Chunk<Item> columns[depth][chunks];
};

/// One thread's share of copying a tile's rows, slab by slab. A warp copies one column.
template <class Item>
struct Fetcher {
  static_assert(side * side == depth * 32);

  const Item* next;
  std::int64_t step;

  __device__ Fetcher(const Item* first, std::int64_t leading)
      : next(first + threadIdx.x / 32 * leading + threadIdx.x % 32 * Chunk<Item>::size),
        step(depth * leading) {}

  __device__ void fetch(Slab<Item>& slab) {
#pragma unroll
    for (int chunk = 0; chunk < Slab<Item>::chunks; chunk += 32) {
      if (chunk + threadIdx.x % 32 < Slab<Item>::chunks) {
        __pipeline_memcpy_async(&slab.columns[threadIdx.x / 32][chunk + threadIdx.x % 32],
                                next + chunk * Chunk<Item>::size, 16);
      }
    }
    next += step;
  }
};

template <class Pack>
using Column = Chunk<Pack>[per_thread / Chunk<Pack>::size];

template <class Pack, class Scalar>
__device__ void accumulate(const Slab<Pack>& a, const Slab<Scalar>& b, Column<Pack> (&sums)[per_thread]) {
#pragma unroll
  for (int step = 0; step < depth; ++step) {
    Column<Pack> rows;
    Column<Scalar> factors;
#pragma unroll
    for (unsigned i = 0; i < std::extent_v<Column<Pack>>; ++i) {
      rows[i] = a.columns[step][threadIdx.x % side + i * side];
    }
#pragma unroll
    for (unsigned j = 0; j < std::extent_v<Column<Scalar>>; ++j) {
      factors[j] = b.columns[step][threadIdx.x / side * std::extent_v<Column<Scalar>> + j];
    }
#pragma unroll
    for (int cell = 0; cell < per_thread * per_thread; ++cell) {
      const int i = cell % per_thread;
      const int j = cell / per_thread;
      Pack& sum = sums[j][i / Chunk<Pack>::size].items[i % Chunk<Pack>::size];
      sum = multiply_add(rows[i / Chunk<Pack>::size].items[i % Chunk<Pack>::size],
                         spread(factors[j / Chunk<Scalar>::size], j % Chunk<Scalar>::size), sum);
    }
  }
}

/// `packs` is the output's rows, counted in packs.
template <class Pack, class Scalar>
__global__ void __launch_bounds__(side* side)
    product_kernel(const Pack* a, const Scalar* b, Pack* output, std::int64_t packs, std::int64_t n,
                   unsigned slabs) {
  __shared__ Slab<Pack> a_slabs[stages];
  __shared__ Slab<Scalar> b_slabs[stages];
  const std::int64_t first_pack = std::int64_t{blockIdx.x} * tile;
  const std::int64_t first_column = std::int64_t{blockIdx.y} * tile;
  Fetcher<Pack> a_fetcher(a + first_pack, packs);
  Fetcher<Scalar> b_fetcher(b + first_column, n);
  const auto fetch = [&](unsigned slab) {
    if (slab < slabs) {
      a_fetcher.fetch(a_slabs[slab % stages]);
      b_fetcher.fetch(b_slabs[slab % stages]);
    }
    __pipeline_commit();
  };

  Column<Pack> sums[per_thread] = {};
  fetch(0);
  fetch(1);
  for (unsigned slab = 0; slab < slabs; ++slab) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(slab + 2);
    accumulate(a_slabs[slab % stages], b_slabs[slab % stages], sums);
  }
#pragma unroll
  for (int j = 0; j < per_thread; ++j) {
    auto* column = reinterpret_cast<Chunk<Pack>*>(
        output + (first_column + std::int64_t{threadIdx.x / side} * per_thread + j) * packs + first_pack);
#pragma unroll
    for (unsigned i = 0; i < std::extent_v<Column<Pack>>; ++i) {
      column[threadIdx.x % side + i * side] = sums[j][i];
    }
  }
}
// NOLINTEND(modernize-avoid-c-arrays)

template <class Pack, class Scalar>
void launch(const Shape& shape, const void* a, const void* b, void* output, cudaStream_t stream) {
  const auto packs = static_cast<std::int64_t>(shape.m * sizeof(Scalar) / sizeof(Pack));
  product_kernel<<<dim3(packs / tile, shape.n / tile), side * side, 0, stream>>>(
      static_cast<const Pack*>(a), static_cast<const Scalar*>(b), static_cast<Pack*>(output), packs, shape.n,
      shape.k / depth);
}

}  // namespace

bool fits_plain_gemm(Element element, const Shape& shape) {
  constexpr std::int64_t most_column_tiles = 65535;
  return (element == Element::F64 || element == Element::F16) && shape.batch == 1 &&
         shape.m % (2 * tile) == 0 && shape.n % tile == 0 && shape.n / tile <= most_column_tiles &&
         shape.k % depth == 0;
}

void enqueue_plain_gemm(Element element, const Shape& shape, const void* a, const void* b, void* output,
                        cudaStream_t stream) {
  (element == Element::F64 ? launch<double, double> : launch<__half2, __half>)(shape, a, b, output, stream);
}

}  // namespace sb
