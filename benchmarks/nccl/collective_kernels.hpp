#pragma once

#include "benchmarks/nccl/collective.hpp"
#include "gpu/tally.hpp"

namespace sb {

void fill_sent(const Collective& collective, int rank, void* data, cudaStream_t stream);
void check_received(const Collective& collective, int rank, void* data, gpu::Mismatches* tally,
                    cudaStream_t stream);

}  // namespace sb
