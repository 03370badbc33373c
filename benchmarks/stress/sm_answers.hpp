#pragma once

#include <span>
#include <vector>

#include "benchmarks/stress/sm_work.hpp"

namespace sb {

/// Each thread's answer in one round, worked out on the CPU.
std::vector<std::uint32_t> known_answers(SmUnit unit, std::uint32_t shared_words);

struct SmVerdict {
  struct Slow {
    int sm;
    /// Share of the median's time by which it is behind.
    double lag;
  };

  int took_part = 0;
  std::vector<int> wrong;
  std::vector<Slow> slow;
  double worst_lag = 0;
};

/// `records` are by SM id; an id without rounds is none of this GPU's.
SmVerdict judge_sms(std::span<const SmRecord> records, std::span<const std::uint32_t> answers,
                    double slow_limit);

}  // namespace sb
