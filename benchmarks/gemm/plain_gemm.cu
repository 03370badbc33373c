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
__device__ __half2 multiply_add(__half2 a, __half b, __half2 sum) {
  return __hfma2(a, __half2half2(b), sum);
}

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers.

/// The widest access of one thread.
template <class Item>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(Item);
  Item items[size];
};

/// `depth` columns of one tile's rows.
template <class Item>
struct Slab {
  static constexpr int chunks = tile / Chunk<Item>::size;
  Chunk<Item> columns[depth][chunks];

  __device__ void fetch(const Item* first, std::int64_t leading) {
#pragma unroll
    for (unsigned slot = threadIdx.x; slot < depth * chunks; slot += side * side) {
      __pipeline_memcpy_async(&columns[slot / chunks][slot % chunks],
                              first + slot / chunks * leading + slot % chunks * Chunk<Item>::size, 16);
    }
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
                         factors[j / Chunk<Scalar>::size].items[j % Chunk<Scalar>::size], sum);
    }
  }
}

/// `packs` is the output's rows, counted in packs.
template <class Pack, class Scalar>
__global__ void __launch_bounds__(side* side) product_kernel(const Pack* a, const Scalar* b, Pack* output,
                                                             std::int64_t packs, std::int64_t n, int slabs) {
  __shared__ Slab<Pack> a_slabs[stages];
  __shared__ Slab<Scalar> b_slabs[stages];
  const std::int64_t first_pack = std::int64_t{blockIdx.x} * tile;
  const std::int64_t first_column = std::int64_t{blockIdx.y} * tile;
  const auto fetch = [&](int slab) {
    if (slab < slabs) {
      a_slabs[slab % stages].fetch(a + first_pack + packs * depth * slab, packs);
      b_slabs[slab % stages].fetch(b + first_column + n * depth * slab, n);
    }
    __pipeline_commit();
  };

  Column<Pack> sums[per_thread] = {};
  fetch(0);
  fetch(1);
  for (int slab = 0; slab < slabs; ++slab) {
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
      static_cast<int>(shape.k / depth));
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
