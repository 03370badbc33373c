#include "benchmarks/training/kernels/granules.cuh"
#include "benchmarks/training/kernels/step.hpp"

namespace sb::training {
namespace {

__global__ void mark_kernel(StepState* state, Moment moment) {
  std::int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  StepRecord& record = state->records[state->step];
  if (moment == Moment::Began) {
    record.began = now;
    state->dropout_seed =
        seed_for(Draw::Dropout, state->seed, state->first_sample * round_steps + state->step);
  } else if (moment == Moment::PassesDone) {
    record.passes_done = now;
  } else {
    record.ended = now;
    record.results_hash = state->results_hash;
    record.weights_hash = state->weights_hash;
    ++state->step;
  }
}

/// By the Box-Muller transform.
__device__ float normal_number(std::uint64_t word) {
  const float radius = sqrtf(-2 * logf(((word >> 40) + 1) * 0x1p-24F));
  return radius * cospif((word & 0xffffff) * 0x1p-23F);
}

template <class T>
__global__ void input_kernel(const StepState* state, Shape shape, std::size_t channels, void* input) {
  const std::uint64_t seed = seed_for(Draw::Inputs, state->seed);
  const std::size_t first = state->first_sample * (shape.count() / shape.batch);
  gpu::for_each_index(shape.count(), [&](std::size_t index) {
    const std::uint64_t word = random_word(seed, first + index);
    if (channels == 0) {
      static_cast<int*>(input)[index] = static_cast<int>(word % token_range);
    } else {
      static_cast<T*>(input)[index] =
          static_cast<T>(index % shape.channels < channels ? normal_number(word) : 0);
    }
  });
}

/// One warp for each sample.
template <class T>
__global__ void loss_kernel(LossWork work, StepState* state) {
  const std::size_t first = blockIdx.x * work.shape.channels;
  const T* logits = static_cast<const T*>(work.logits) + first;
  const auto for_classes = [&](std::int64_t count, auto action) {
    for (auto index = static_cast<int>(threadIdx.x); index < count; index += warp_threads) {
      action(index, static_cast<float>(logits[index]));
    }
  };
  float top = -INFINITY;
  float sum = 0;
  unsigned long long hash = 0;
  for_classes(work.classes, [&](int index, float logit) {
    top = fmaxf(top, logit);
    sum += logit;
    hash += random_word(state->dropout_seed + __float_as_uint(logit), first + index);
  });
  top = warp_maximum(top);
  sum = warp_sum(sum);
  hash = warp_sum(hash);
  float total = 0;
  for_classes(work.classes, [&](int /*index*/, float logit) { total += expf(logit - top); });
  total = warp_sum(total);

  const int label = label_of(state->seed, state->first_sample + blockIdx.x, work.label_classes);
  const float scale = state->loss_scale / work.shape.batch;
  for_classes(work.gradient != nullptr ? work.shape.channels : 0, [&](int index, float logit) {
    const float probability = index < work.classes ? expf(logit - top) / total : 0;
    static_cast<T*>(work.gradient)[first + index] =
        static_cast<T>(scale * (probability - (index == label ? 1.0F : 0.0F)));
  });
  if (threadIdx.x == 0) {
    const float loss = logf(total) + top - static_cast<float>(logits[label]);
    StepRecord& record = state->records[state->step];
    atomicAdd(&record.loss_sum, __double2ull_rn(loss / loss_unit));
    atomicAdd(&state->results_hash, random_word(hash, __float_as_uint(loss)));
    if (!isfinite(loss + sum)) {
      state->overflowed = 1;
    }
    if (blockIdx.x == 0) {
      record.first_logits_mean = sum / work.classes;
    }
  }
}

__global__ void hash_kernel(const ulonglong2* words, std::size_t count, unsigned long long* hash) {
  unsigned long long sum = 0;
  gpu::for_each_index(count, [&](std::size_t index) {
    const ulonglong2 pair = words[index];
    sum += random_word(pair.x, 2 * index) + random_word(pair.y, 2 * index + 1);
  });
  sum = warp_sum(sum);
  if (threadIdx.x % warp_threads == 0) {
    atomicAdd(hash, sum);
  }
}

}  // namespace

void enqueue_mark(const Queue& queue, Moment moment) {
  mark_kernel<<<1, 1, 0, queue.stream>>>(queue.state, moment);
}

void enqueue_input(const Queue& queue, const Shape& shape, std::int64_t channels, void* input) {
  with_element(queue.element, [&](auto type) {
    input_kernel<decltype(type)><<<gpu::blocks_for(shape.count()), gpu::block_threads, 0, queue.stream>>>(
        queue.state, shape, channels, input);
  });
}

void enqueue_loss(const Queue& queue, const LossWork& work) {
  with_element(queue.element, [&](auto type) {
    loss_kernel<decltype(type)><<<work.shape.batch, warp_threads, 0, queue.stream>>>(work, queue.state);
  });
}

void enqueue_hash(const Queue& queue, const void* data, std::size_t bytes, unsigned long long* hash) {
  const std::size_t count = bytes / sizeof(ulonglong2);
  hash_kernel<<<resident_blocks_for(queue, count), gpu::block_threads, 0, queue.stream>>>(
      static_cast<const ulonglong2*>(data), count, hash);
}

}  // namespace sb::training
