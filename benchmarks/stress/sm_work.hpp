#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/random.hpp"

// The work of gpu-sm-check. The CPU and the GPU compile the same recurrences, and the CPU's result is the
// known answer. In each, one wrong bit changes all that follows.
namespace sb {

enum class SmUnit { Integer, Fp32, Fp64, Tensor, SharedMemory };

inline constexpr std::array sm_unit_names = {"integer", "fp32", "fp64", "tensor", "shared_memory"};

inline constexpr int sm_threads = 1024;
/// Threads this far apart start from the same value, which keeps the CPU's share of the work small.
inline constexpr int distinct_chains = 32;
inline constexpr int chain_steps = 16384;
inline constexpr int tensor_side = 16;
inline constexpr int tensor_steps = 2048;
inline constexpr int shared_memory_rounds = 32;

/// What one SM leaves behind.
struct SmRecord {
  /// For each thread, the sum of its answers over all rounds.
  std::array<std::uint32_t, sm_threads> answers;
  std::uint32_t rounds;
  std::uint32_t best_nanoseconds;
};

constexpr std::uint32_t integer_chain(int thread) {
  auto value = static_cast<std::uint32_t>(random_word(1, thread % distinct_chains));
  for (int step = 0; step < chain_steps; ++step) {
    value = (value ^ (value >> 15)) * 0x2c1b3c6dU + 1;
  }
  return value;
}

/// x becomes 1.9 - x * x, which is chaotic and stays within 2. A fused multiply-add rounds alike everywhere.
template <class Real>
constexpr std::uint32_t real_chain(int thread) {
  auto value = static_cast<Real>(thread % distinct_chains + 1) / 64;
  for (int step = 0; step < chain_steps; ++step) {
    value = std::fma(-value, value, static_cast<Real>(1.9));
  }
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value * static_cast<Real>(0x1p30)));
}

/// An entry of the tensor cores' row-major A (0) or B (1).
constexpr int tensor_entry(int matrix, int index) {
  return random_integer(matrix, index, 8);
}

constexpr std::uint32_t shared_memory_word(int round, std::uint32_t index) {
  const std::uint32_t word = (index + 0x10001U * (round / 2)) * 0x9e3779b1U;
  return round % 2 == 0 ? word : ~word;
}

/// Folds a word into a thread's answer, so that the order of the words counts too.
constexpr std::uint32_t fold(std::uint32_t answer, std::uint32_t word) {
  return answer * 33 + word;
}

}  // namespace sb
