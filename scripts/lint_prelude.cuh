#pragma once

// For clang-tidy alone: what nvcc declares and clang does not.
__device__ void __stcg(int4* to, int4 value);
