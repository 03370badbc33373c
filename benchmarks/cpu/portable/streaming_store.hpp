#pragma once

#include <cstring>

namespace sb {

using Doubles [[gnu::vector_size(16)]] = double;

/// Arm's cores notice a stream of whole lines by themselves.
inline void store_streaming(double* address, Doubles values) {
  std::memcpy(address, &values, sizeof values);
}

inline void finish_streaming() {}

}  // namespace sb
