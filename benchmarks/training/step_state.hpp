#pragma once

#include <array>
#include <cstdint>

#include "core/random.hpp"

namespace sb::training {

/// Training starts afresh after this many steps, so that every step is one whose result is known.
inline constexpr int round_steps = 8;

/// Losses are summed as whole numbers of this size, which gives the same bits in any order.
inline constexpr double loss_unit = 0x1p-24;

/// What a step leaves behind. Times are nanoseconds on the GPU's clock.
struct StepRecord {
  std::int64_t began = 0;
  std::int64_t passes_done = 0;
  std::int64_t ended = 0;
  unsigned long long loss_sum = 0;
  float first_logits_mean = 0;
  /// The state's two hashes at the step's end.
  unsigned long long results_hash = 0;
  unsigned long long weights_hash = 0;
};

/// All that changes from step to step but the weights. It lives on the GPU, so one graph serves every step.
struct StepState {
  std::uint64_t seed = 0;
  /// The place of this rank's batch in that of its group.
  std::int64_t first_sample = 0;
  float loss_scale = 1;

  int step = 0;
  std::uint64_t dropout_seed = 0;
  /// Sums of hashes: of this rank's logits, losses and gradients, and of what all ranks of a group share,
  /// which is the mean gradients, the weights and the optimiser's averages.
  unsigned long long results_hash = 0;
  unsigned long long weights_hash = 0;
  /// A loss or a gradient was infinite or not a number.
  int overflowed = 0;
  std::array<StepRecord, round_steps> records;
};

/// The independent random sequences that come of one seed.
enum class Draw { Weights, Inputs, Labels, Dropout, Rounding };

constexpr std::uint64_t seed_for(Draw draw, std::uint64_t seed, std::uint64_t index = 0) {
  return random_word(random_word(seed, static_cast<int>(draw)), index);
}

constexpr int label_of(std::uint64_t seed, std::int64_t sample, int classes) {
  return static_cast<int>(seed_for(Draw::Labels, seed, sample) % classes);
}

}  // namespace sb::training
