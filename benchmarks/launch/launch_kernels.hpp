#pragma once

// One block of one thread, on the default stream.
namespace sb {

void launch_empty_kernel();

/// Launches `launches` kernels that each add one to `counter`.
void launch_counting_kernels(int* counter, int launches);

}  // namespace sb
