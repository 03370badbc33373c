#pragma once

#include <emmintrin.h>

namespace sb {

using Doubles [[gnu::vector_size(16)]] = double;

/// An ordinary store first reads the line that it overwrites, which is traffic that nobody counts.
inline void store_streaming(double* address, Doubles values) {
  _mm_stream_pd(address, values);
}

inline void finish_streaming() {
  _mm_sfence();
}

}  // namespace sb
