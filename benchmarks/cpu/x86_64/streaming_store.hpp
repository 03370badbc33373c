#pragma once

#include <emmintrin.h>

#include <bit>

namespace sb {

/// Stores 16 bytes. An ordinary store first reads the line that it overwrites, which is traffic that nobody
/// counts.
template <class Vector>
void store_streaming(void* address, Vector values) {
  _mm_stream_si128(static_cast<__m128i*>(address), std::bit_cast<__m128i>(values));
}

inline void finish_streaming() {
  _mm_sfence();
}

}  // namespace sb
