#include "benchmarks/training/kernels/attention.hpp"
#include "benchmarks/training/kernels/granules.cuh"

namespace sb::training {
namespace {

constexpr float rotary_base = 10000;

/// Element i of a head's first half and element i of its second half are the two axes.
template <class T>
__global__ void rotation_kernel(Shape shape, int heads, int head_size, float sign, T* values) {
  const int half = head_size / 2;
  gpu::for_each_index(shape.rows() * half, [&](std::size_t index) {
    const std::size_t row = index / half;
    const auto pair = static_cast<int>(index % half);
    float sine = 0;
    float cosine = 0;
    sincosf(sign * (row % shape.height) * powf(rotary_base, -1.0F * pair / half), &sine, &cosine);
    T* first = values + row * shape.channels + pair;
    for (int head = 0; head < heads; ++head, first += head_size) {
      const auto x = static_cast<float>(first[0]);
      const auto y = static_cast<float>(first[half]);
      first[0] = static_cast<T>(x * cosine - y * sine);
      first[half] = static_cast<T>(y * cosine + x * sine);
    }
  });
}

/// A warp's row of scores.
class Row {
 public:
  __device__ Row(const SoftmaxWork& work, const Queue& queue, std::size_t row)
      : work_(work),
        seed_(queue.state->dropout_seed + work.dropout.layer),
        first_(row * work.length),
        visible_(work.causal ? static_cast<int>(row % work.length) + 1 : work.length) {}

  /// Calls `action(index, is_visible)` for this thread's keys.
  template <class Action>
  __device__ void for_keys(Action action) const {
#pragma unroll 4
    for (auto key = static_cast<int>(threadIdx.x % warp_threads); key < work_.length; key += warp_threads) {
      action(first_ + key, key < visible_);
    }
  }

  __device__ float kept(std::size_t index) const {
    return work_.dropout.share > 0 ? dropout_factor(work_.dropout, random_word(seed_, index) >> 48) : 1;
  }

 private:
  const SoftmaxWork& work_;
  std::uint64_t seed_;
  std::size_t first_;
  int visible_;
};

__global__ void softmax_kernel(SoftmaxWork work, Queue queue) {
  auto* scores = static_cast<float*>(queue.scratch);
  gpu::for_each_index(work.rows * warp_threads, [&](std::size_t thread) {
    const Row row(work, queue, thread / warp_threads);
    float top = -INFINITY;
    row.for_keys([&](std::size_t index, bool visible) { top = visible ? fmaxf(top, scores[index]) : top; });
    top = warp_maximum(top);
    const auto weight = [&](std::size_t index, bool visible) {
      return visible ? __expf(work.scale * (scores[index] - top)) : 0;
    };
    float total = 0;
    row.for_keys([&](std::size_t index, bool visible) { total += weight(index, visible); });
    const float share = 1 / warp_sum(total);
    row.for_keys([&](std::size_t index, bool visible) {
      const float probability = share * weight(index, visible);
      work.probabilities[index] = probability;
      scores[index] = probability * row.kept(index);
    });
  });
}

__global__ void softmax_backward_kernel(SoftmaxWork work, Queue queue) {
  auto* gradients = static_cast<float*>(queue.scratch);
  gpu::for_each_index(work.rows * warp_threads, [&](std::size_t thread) {
    const Row row(work, queue, thread / warp_threads);
    float expected = 0;
    row.for_keys([&](std::size_t index, bool /*visible*/) {
      expected += work.probabilities[index] * row.kept(index) * gradients[index];
    });
    expected = warp_sum(expected);
    row.for_keys([&](std::size_t index, bool /*visible*/) {
      const float probability = work.probabilities[index];
      const float kept = row.kept(index);
      gradients[index] = work.scale * probability * (kept * gradients[index] - expected);
      work.probabilities[index] = probability * kept;
    });
  });
}

}  // namespace

void enqueue_rotation(const Queue& queue, const Shape& shape, int heads, int head_size, bool back,
                      void* values) {
  with_element(queue.element, [&](auto type) {
    rotation_kernel<<<gpu::blocks_for(shape.rows() * head_size / 2), gpu::block_threads, 0, queue.stream>>>(
        shape, heads, head_size, back ? -1.0F : 1.0F, static_cast<decltype(type)*>(values));
  });
}

void enqueue_softmax(const Queue& queue, const SoftmaxWork& work) {
  softmax_kernel<<<gpu::blocks_for(work.rows * warp_threads), gpu::block_threads, 0, queue.stream>>>(work,
                                                                                                     queue);
}

void enqueue_softmax_backward(const Queue& queue, const SoftmaxWork& work) {
  softmax_backward_kernel<<<gpu::blocks_for(work.rows * warp_threads), gpu::block_threads, 0, queue.stream>>>(
      work, queue);
}

}  // namespace sb::training
