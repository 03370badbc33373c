#pragma once

#include <cuda_runtime_api.h>

// One block of one thread, by default on the default stream.
namespace sb {

void launch_empty_kernel(cudaStream_t stream = nullptr);

/// Launches `launches` kernels that each add one to `counter`.
void launch_counting_kernels(int* counter, int launches);

}  // namespace sb
