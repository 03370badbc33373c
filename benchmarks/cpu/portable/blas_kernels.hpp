#pragma once

namespace sb {

/// OpenBLAS chooses.
inline const char* blas_kernels() {
  return nullptr;
}

}  // namespace sb
