#pragma once

#include <cuda_runtime_api.h>

#include "benchmarks/gemm/shapes.hpp"
#include "core/element.hpp"

// Products in fp64 and fp16 without tensor cores. cuBLASLt keeps only old kernels for these, which reach
// under 40% of an H100's peak, and so could not show a slow unit.
namespace sb {

/// The kernel takes whole tiles only.
bool fits_plain_gemm(Element element, const Shape& shape);

/// Column-major `output` = `a` times the transpose of `b`.
void enqueue_plain_gemm(Element element, const Shape& shape, const void* a, const void* b, void* output,
                        cudaStream_t stream);

}  // namespace sb
