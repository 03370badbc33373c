#pragma once

namespace sb {

/// OpenBLAS goes by model number, and gives a processor newer than itself kernels without AVX.
inline const char* blas_kernels() {
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    return "SkylakeX";
  }
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "Haswell" : nullptr;
}

}  // namespace sb
