#include <cuda_fp16.h>
#include <mma.h>

#include "benchmarks/stress/sm_kernels.hpp"

namespace sb {
namespace {

__device__ unsigned sm_id() {
  unsigned id = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

/// Not the cycle counter, which would hide an SM whose clock is slow.
__device__ unsigned nanoseconds() {
  unsigned time = 0;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(time)::"memory");
  return time;
}

__device__ std::uint32_t tensor_round(void* shared) {
  namespace wmma = nvcuda::wmma;
  constexpr int entries = tensor_side * tensor_side;
  auto* inputs = static_cast<__half*>(shared);
  float* product = static_cast<float*>(shared) + std::size_t{entries} * (1 + threadIdx.x / 32);
  if (const auto index = static_cast<int>(threadIdx.x); index < 2 * entries) {
    inputs[index] = tensor_entry(index / entries, index % entries);
  }
  __syncthreads();

  wmma::fragment<wmma::matrix_a, tensor_side, tensor_side, tensor_side, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, tensor_side, tensor_side, tensor_side, __half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, tensor_side, tensor_side, tensor_side, float> sum;
  wmma::load_matrix_sync(a, inputs, tensor_side);
  wmma::load_matrix_sync(b, inputs + entries, tensor_side);
  wmma::fill_fragment(sum, 0);
  for (int step = 0; step < tensor_steps; ++step) {
    wmma::mma_sync(sum, a, b, sum);
  }
  wmma::store_matrix_sync(product, sum, tensor_side, wmma::mem_row_major);
  __syncwarp();

  std::uint32_t answer = 0;
  for (unsigned index = threadIdx.x % 32; index < entries; index += 32) {
    answer = fold(answer, static_cast<int>(product[index]));
  }
  return answer;
}

__device__ std::uint32_t shared_memory_round(std::uint32_t* shared, std::uint32_t words) {
  std::uint32_t answer = 0;
  for (int round = 0; round < shared_memory_rounds; ++round) {
    for (std::uint32_t index = threadIdx.x; index < words; index += sm_threads) {
      shared[index] = shared_memory_word(round, index);
    }
    __syncthreads();
    for (std::uint32_t index = threadIdx.x; index < words; index += sm_threads) {
      answer = fold(answer, shared[words - 1 - index]);
    }
    __syncthreads();
  }
  return answer;
}

__global__ void __launch_bounds__(sm_threads)
    round_kernel(SmUnit unit, SmRecord* records, std::uint32_t shared_words) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,readability-redundant-declaration): shared memory.
  extern __shared__ __align__(128) std::uint32_t shared[];
  const auto thread = static_cast<int>(threadIdx.x);
  SmRecord& record = records[sm_id() % sm_id_limit];
  const unsigned start = nanoseconds();
  std::uint32_t answer = 0;
  switch (unit) {
    case SmUnit::Integer:
      answer = integer_chain(thread);
      break;
    case SmUnit::Fp32:
      answer = real_chain<float>(thread);
      break;
    case SmUnit::Fp64:
      answer = real_chain<double>(thread);
      break;
    case SmUnit::Tensor:
      answer = tensor_round(shared);
      break;
    case SmUnit::SharedMemory:
      answer = shared_memory_round(shared, shared_words);
      break;
  }
  atomicAdd(&record.answers[thread], answer);
  __syncthreads();
  if (thread == 0) {
    // The best time, since any one round may have been interrupted.
    const unsigned time = nanoseconds() - start;
    record.best_nanoseconds = atomicAdd(&record.rounds, 1) == 0 ? time : min(record.best_nanoseconds, time);
  }
}

}  // namespace

void enqueue_sm_round(SmUnit unit, SmRecord* records, int sms, int shared_bytes, cudaStream_t stream) {
  gpu::check(cudaFuncSetAttribute(reinterpret_cast<const void*>(round_kernel),
                                  cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
             "taking shared memory");
  round_kernel<<<sms, sm_threads, shared_bytes, stream>>>(unit, records,
                                                          shared_bytes / sizeof(std::uint32_t));
}

}  // namespace sb
