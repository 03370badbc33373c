#pragma once

#include "gpu/tally.hpp"

namespace sb {

/// One of STREAM's operations, as `output = a_factor * a + b_factor * b`.
struct StreamOperation {
  const char* name;
  int a_factor;
  int b_factor;
};

/// `count` is even.
struct StreamArrays {
  double* a;
  double* b;
  double* output;
  std::size_t count;
};

void fill_stream_inputs(const StreamArrays& arrays, cudaStream_t stream);
void enqueue_stream(const StreamOperation& operation, const StreamArrays& arrays, int block_threads,
                    cudaStream_t stream);
void check_stream_output(const StreamOperation& operation, const StreamArrays& arrays, gpu::Mismatches* tally,
                         cudaStream_t stream);

}  // namespace sb
