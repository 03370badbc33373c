#include "benchmarks/gemm/product_kernels.hpp"
#include "core/random.hpp"
#include "gpu/kernel_tools.cuh"

namespace sb {
namespace {

/// `line` counts on through the batch. `part` is 1 for an imaginary part.
__device__ int entry(const Factor& factor, std::uint64_t line, std::uint64_t step, int part) {
  if (factor.thinning > 1 && (line + step) % factor.thinning != 0) {
    return 0;
  }
  return random_integer(factor.seed, 2 * (line * factor.k + step) + part, 2) / (factor.dense ? 1 : 2);
}

struct StoredEntry {
  Factor factor;

  __device__ int operator()(std::size_t index) const {
    const int part = factor.complex ? static_cast<int>(index % 2) : 0;
    index >>= factor.complex ? 1 : 0;
    if (factor.k_is_contiguous) {
      return entry(factor, index / factor.k, index % factor.k, part);
    }
    const std::uint64_t column = index / factor.lines;
    return entry(factor, column / factor.k * factor.lines + index % factor.lines, column % factor.k, part);
  }
};

/// Two 4-bit floats a byte. The codes of 1 and 2 are 2 and 4, and 8 is the sign.
struct StoredPair {
  StoredEntry entry;

  __device__ static int code(int value) { return value < 0 ? 8 - 2 * value : 2 * value; }
  __device__ int operator()(std::size_t index) const {
    return code(entry(2 * index)) | code(entry(2 * index + 1)) << 4;
  }
};

// The check sees a factor as real vectors of signed bytes, padded to whole 16-byte chunks. A complex product
// is a real one of twice the length, in which A has one vector for the real part and one for the imaginary.
struct Packed {
  Factor factor;
  bool is_a;

  constexpr std::int64_t lines() const { return factor.lines * (is_a ? factor.parts() : 1); }
  constexpr std::int64_t chunks() const { return (factor.k * factor.parts() + 15) / 16; }
  constexpr std::size_t words() const { return 4 * chunks() * lines() * factor.batch; }

  __device__ int byte(std::uint64_t line, std::int64_t step) const {
    if (step >= factor.k * factor.parts()) {
      return 0;
    }
    if (!factor.complex) {
      return entry(factor, line, step, 0);
    }
    const int b_part = static_cast<int>(step % 2);
    if (!is_a) {
      return entry(factor, line, step / 2, b_part);
    }
    const int output_part = static_cast<int>(line % 2);
    return entry(factor, line / 2, step / 2, output_part ^ b_part) * (b_part > output_part ? -1 : 1);
  }

  /// Four bytes.
  __device__ int operator()(std::size_t word) const {
    const std::uint64_t line = word / (4 * chunks());
    const auto first = static_cast<std::int64_t>(4 * (word % (4 * chunks())));
    unsigned bytes = 0;
    for (int i = 0; i < 4; ++i) {
      bytes |= (byte(line, first + i) & 0xffU) << (8 * i);
    }
    return static_cast<int>(bytes);
  }
};

// A block of 16 by 16 threads checks a tile of 128 by 128 outputs, 8 by 8 a thread.
constexpr int side = 16;
constexpr int per_thread = 8;
constexpr int tile = side * per_thread;
constexpr int chunks_per_step = 4;

struct CheckJob {
  const int4* a;
  const int4* b;
  std::int64_t m;
  std::int64_t n;
  std::int64_t chunks;
  int scale;
  Element element;
  void* output;
  gpu::Mismatches* tally;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers.
using SharedTile = int4[chunks_per_step][tile + 1];
using Sums = int[per_thread][per_thread];

__device__ void load_tile(SharedTile& shared, const int4* matrix, std::int64_t lines, std::int64_t chunks,
                          std::int64_t first_line, std::int64_t first_chunk) {
  for (unsigned slot = threadIdx.x; slot < tile * chunks_per_step; slot += side * side) {
    const std::int64_t line = first_line + slot / chunks_per_step;
    const std::int64_t chunk = first_chunk + slot % chunks_per_step;
    shared[slot % chunks_per_step][slot / chunks_per_step] =
        line < lines && chunk < chunks ? matrix[line * chunks + chunk] : int4{};
  }
}

__device__ void multiply_tiles(const SharedTile& a, const SharedTile& b, Sums& sums) {
  for (int chunk = 0; chunk < chunks_per_step; ++chunk) {
    int4 rows[per_thread];
#pragma unroll
    for (int i = 0; i < per_thread; ++i) {
      rows[i] = a[chunk][threadIdx.x % side + i * side];
    }
#pragma unroll
    for (int j = 0; j < per_thread; ++j) {
      const int4 column = b[chunk][threadIdx.x / side + j * side];
#pragma unroll
      for (int i = 0; i < per_thread; ++i) {
        const int4 row = rows[i];
        sums[j][i] =
            __dp4a(row.x, column.x,
                   __dp4a(row.y, column.y, __dp4a(row.z, column.z, __dp4a(row.w, column.w, sums[j][i]))));
      }
    }
  }
}

__device__ __noinline__ void check_output(const CheckJob& job, std::int64_t product, std::int64_t row,
                                          std::int64_t column, int sum) {
  if (row < job.m && column < job.n) {
    gpu::check_element(job.element, job.output, (product * job.n + column) * job.m + row, job.scale * sum,
                       job.tally);
  }
}

__global__ void __launch_bounds__(side* side, 2) check_kernel(const __grid_constant__ CheckJob job) {
  __shared__ SharedTile a;
  __shared__ SharedTile b;
  const std::int64_t row_tiles = (job.m + tile - 1) / tile;
  const std::int64_t column_tiles = (job.n + tile - 1) / tile;
  const std::int64_t first_row = blockIdx.x % row_tiles * tile;
  const std::int64_t first_column = blockIdx.x / row_tiles % column_tiles * tile;
  const std::int64_t product = blockIdx.x / row_tiles / column_tiles;

  Sums sums = {};
  for (std::int64_t chunk = 0; chunk < job.chunks; chunk += chunks_per_step) {
    load_tile(a, job.a + product * job.m * job.chunks, job.m, job.chunks, first_row, chunk);
    load_tile(b, job.b + product * job.n * job.chunks, job.n, job.chunks, first_column, chunk);
    __syncthreads();
    multiply_tiles(a, b, sums);
    __syncthreads();
  }
#pragma unroll
  for (std::int64_t j = 0; j < per_thread; ++j) {
#pragma unroll
    for (std::int64_t i = 0; i < per_thread; ++i) {
      check_output(job, product, first_row + threadIdx.x % side + i * side,
                   first_column + threadIdx.x / side + j * side, sums[j][i]);
    }
  }
}
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

void fill_factor(const Factor& factor, Element element, void* data, cudaStream_t stream) {
  if (element == Element::E2m1) {
    gpu::fill_elements(Element::I8, data, bytes_of(element, factor.numbers()), StoredPair{{factor}}, stream);
  } else {
    gpu::fill_elements(element, data, factor.numbers(), StoredEntry{factor}, stream);
  }
}

std::size_t check_workspace_bytes(const Factor& a, const Factor& b) {
  return sizeof(int) * (Packed{a, true}.words() + Packed{b, false}.words());
}

void check_product(const Factor& a, const Factor& b, int scale, Element element, void* output,
                   void* workspace, gpu::Mismatches* tally, cudaStream_t stream) {
  const Packed rows{a, true};
  const Packed columns{b, false};
  auto* packed_a = static_cast<int4*>(workspace);
  int4* packed_b = packed_a + rows.words() / 4;
  gpu::fill_elements(Element::I32, packed_a, rows.words(), rows, stream);
  gpu::fill_elements(Element::I32, packed_b, columns.words(), columns, stream);

  const std::int64_t tiles =
      ((rows.lines() + tile - 1) / tile) * ((columns.lines() + tile - 1) / tile) * a.batch;
  check_kernel<<<tiles, side * side, 0, stream>>>(
      {packed_a, packed_b, rows.lines(), columns.lines(), rows.chunks(), scale, element, output, tally});
}

}  // namespace sb
