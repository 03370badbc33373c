#pragma once

#include "benchmarks/stress/sm_work.hpp"
#include "gpu/cuda.hpp"

namespace sb {

/// SM ids need not be contiguous, and are all below this.
inline constexpr int sm_id_limit = 512;

/// One round on each of `sms` SMs. A block takes all the shared memory, so no SM can hold two.
/// `records` start as zeros.
void enqueue_sm_round(SmUnit unit, SmRecord* records, int sms, int shared_bytes, cudaStream_t stream);

}  // namespace sb
