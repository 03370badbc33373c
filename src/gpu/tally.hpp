#pragma once

#include <optional>
#include <string>

#include "gpu/cuda.hpp"

namespace sb::gpu {

/// What checking kernels found: how many wrong elements, and one of them.
struct Mismatches {
  unsigned long long count = 0;
  unsigned long long index = 0;
  /// As numbers, or as bits where the data is a bit pattern.
  double found = 0;
  double expected = 0;
  unsigned long long found_bits = 0;
  unsigned long long expected_bits = 0;
};

/// "3 wrong elements, such as element 17: 5, not 4".
std::string describe(const Mismatches& mismatches);

/// GPU memory in which kernels count mismatches.
class Tally {
 public:
  explicit Tally(cudaStream_t stream);

  Mismatches* on_device() const { return memory_.data<Mismatches>(); }
  /// Waits for the stream, and gives what was counted since the last call, if anything.
  std::optional<Mismatches> take();
  /// How many the latest `take` found.
  unsigned long long last_count() const { return last_count_; }

 private:
  void clear();

  cudaStream_t stream_;
  unsigned long long last_count_ = 0;
  Buffer memory_{sizeof(Mismatches)};
};

}  // namespace sb::gpu
