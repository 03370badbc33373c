#pragma once

#include <cstring>

namespace sb {

/// Arm's cores notice a stream of whole lines by themselves.
template <class Vector>
void store_streaming(void* address, Vector values) {
  std::memcpy(address, &values, sizeof values);
}

inline void finish_streaming() {}

}  // namespace sb
