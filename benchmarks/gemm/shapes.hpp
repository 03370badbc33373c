#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sb {

/// An m by k matrix times a k by n one, `batch` times over.
struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
};

inline constexpr std::int64_t largest_dimension = 1 << 24;

// These throw InputError.

/// `v`, `start:stop` (doubling), `start:stop:f` or `:xf` (multiplying), or `start:stop:+d`. The stop is
/// included.
std::vector<std::int64_t> expand_range(std::string_view text);

/// `m,n,k`, each a range, in every combination.
std::vector<Shape> expand_shapes(std::string_view text);

}  // namespace sb
