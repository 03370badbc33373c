#include <cfloat>

#include "benchmarks/training/kernels/granules.cuh"
#include "benchmarks/training/kernels/update.hpp"

namespace sb::training {
namespace {

template <class T>
__global__ void start_kernel(StartWork work, const StepState* state) {
  const std::uint64_t seed = seed_for(Draw::Weights, state->seed, work.index);
  // An even spread has a deviation of its width over the root of 12.
  const float spacing = work.start.deviation * sqrtf(12) * 0x1p-16F;
  const bool is_padded = work.rows * work.columns < work.stored;
  gpu::for_each_index(work.stored / granule, [&](std::size_t at) {
    const RandomBits bits(seed, at);
    Floats values;
    for_granule([&](int i) { values[i] = work.start.mean + spacing * (bits[i] - (0x1p15F - 0.5F)); });
    if (is_padded) {
      for_granule([&](int i) {
        const auto index = static_cast<std::int64_t>(at * granule + i);
        values[i] = index / work.padded_columns < work.rows && index % work.padded_columns < work.columns
                        ? values[i]
                        : 0;
      });
    }
    store<T>(work.values, at, values);
  });
}

/// Adds noise to the bits that do not fit, and cuts them off.
template <class T>
__device__ void store_at_random(void* data, std::size_t at, Floats values, const RandomBits& noise) {
  constexpr int lost_bits = std::is_same_v<T, __half> ? 13 : 16;
  constexpr unsigned lost = sizeof(T) == sizeof(float) ? 0 : (1U << lost_bits) - 1;
  for_granule(
      [&](int i) { values[i] = __uint_as_float((__float_as_uint(values[i]) + (noise[i] & lost)) & ~lost); });
  store<T>(data, at, values);
}

// SuperBench's settings, with PyTorch's defaults for the rest.
constexpr float mean_decay = 0.9F;
constexpr float square_decay = 0.999F;
constexpr float adam_epsilon = 1e-8F;
constexpr float adam_weight_decay = 0.01F;
constexpr float nesterov_weight_decay = 1e-4F;

template <class T>
__global__ void update_kernel(UpdateWork work, StepState* state) {
  using Average = std::conditional_t<std::is_same_v<T, float>, float, __nv_bfloat16>;
  const float unscale = 1 / state->loss_scale;
  const float steps = state->step + 1;
  const float adam_rate = work.learning_rate / (1 - exp2f(steps * log2f(mean_decay)));
  const float square_correction = 1 / (1 - exp2f(steps * log2f(square_decay)));
  const std::uint64_t seed = seed_for(Draw::Rounding, state->seed, state->step);
  gpu::for_each_index(work.count / granule, [&](std::size_t index) {
    const std::size_t at = work.first / granule + index;
    Floats values = load<T>(work.values, at);
    Floats gradients = load<T>(work.gradients, at);
    Floats means = load<Average>(work.means, at);
    Floats squares = unpack(fetch_optional<Average>(work.squares, at));
    const RandomBits noise(seed, at);
    float sum = 0;
    for_granule([&](int i) { sum += gradients[i] *= unscale; });
    if (!isfinite(sum)) {
      state->overflowed = 1;
    }
    if (work.optimiser == Optimiser::AdamW) {
      for_granule([&](int i) {
        means[i] += (1 - mean_decay) * (gradients[i] - means[i]);
        squares[i] += (1 - square_decay) * (gradients[i] * gradients[i] - squares[i]);
        const float square = squares[i] * square_correction;
        const float root = square * rsqrtf(fmaxf(square, FLT_MIN));
        values[i] -= work.learning_rate * adam_weight_decay * values[i] +
                     adam_rate * __fdividef(means[i], root + adam_epsilon);
      });
      store_at_random<Average>(work.squares, at, squares, noise);
    } else {
      for_granule([&](int i) {
        const float gradient = gradients[i] + nesterov_weight_decay * values[i];
        means[i] = mean_decay * means[i] + gradient;
        values[i] -= work.learning_rate * (gradient + mean_decay * means[i]);
      });
    }
    store_at_random<Average>(work.means, at, means, noise);
    store_at_random<T>(work.values, at, values, noise);
  });
}

}  // namespace

void enqueue_start(const Queue& queue, const StartWork& work) {
  with_element(queue.element, [&](auto type) {
    start_kernel<decltype(type)>
        <<<gpu::blocks_for(work.stored / granule), gpu::block_threads, 0, queue.stream>>>(work, queue.state);
  });
}

void enqueue_update(const Queue& queue, const UpdateWork& work) {
  // Enough to pay for a thread's set-up.
  constexpr std::size_t granules_a_thread = 4;
  with_element(queue.element, [&](auto type) {
    update_kernel<decltype(type)>
        <<<gpu::blocks_for(work.count / granule / granules_a_thread), gpu::block_threads, 0, queue.stream>>>(
            work, queue.state);
  });
}

}  // namespace sb::training
