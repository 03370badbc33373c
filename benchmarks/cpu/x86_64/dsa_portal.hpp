#pragma once

#include <immintrin.h>

namespace sb {

inline constexpr bool has_portal_instructions = true;

/// Hands a descriptor of 64 bytes to a work queue. False if a shared queue is full.
[[gnu::target("enqcmd,movdir64b")]] inline bool write_portal(void* portal, const void* descriptor,
                                                             bool shared) {
  // Neither instruction waits for earlier stores.
  _mm_sfence();
  if (shared) {
    return _enqcmd(portal, descriptor) == 0;
  }
  _movdir64b(portal, descriptor);
  return true;
}

}  // namespace sb
