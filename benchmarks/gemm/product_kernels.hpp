#pragma once

#include <cstdint>

#include "core/element.hpp"
#include "gpu/tally.hpp"

namespace sb {

/// One factor of a product, as `batch` sets of `lines` vectors of length `k`: the rows of A, or the columns
/// of B. Its entries are random integers from -2 to 2, which follow from the seed.
struct Factor {
  std::int64_t lines = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  std::uint64_t seed = 0;
  /// Each vector is contiguous in memory; otherwise the vectors are interleaved.
  bool k_is_contiguous = true;
  /// An entry is a real and an imaginary part.
  bool complex = false;
  /// Only every `thinning`th entry is not zero, which keeps very long sums exact in narrow formats.
  std::int64_t thinning = 1;
  /// Otherwise the entries are halved towards zero, which leaves -1, 1 and three zeros in five.
  bool dense = false;

  constexpr std::int64_t parts() const { return complex ? 2 : 1; }
  constexpr std::size_t numbers() const { return batch * lines * k * parts(); }
};

void fill_factor(const Factor& factor, Element element, void* data, cudaStream_t stream);

/// Bytes that `check_product` needs for its own copy of the two factors.
std::size_t check_workspace_bytes(const Factor& a, const Factor& b);

/// Works out `scale` times the product again in integers, away from the tensor cores, and compares every
/// element of the column-major `output` with it.
void check_product(const Factor& a, const Factor& b, int scale, Element element, void* output,
                   void* workspace, gpu::Mismatches* tally, cudaStream_t stream);

}  // namespace sb
