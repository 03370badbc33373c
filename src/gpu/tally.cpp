#include "gpu/tally.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace sb::gpu {

std::string describe(const Mismatches& mismatches) {
  if (mismatches.found_bits != mismatches.expected_bits) {
    return fmt::format("{}, such as at byte {}: {:#018x}, not {:#018x}",
                       counted(mismatches.count, "wrong word"), mismatches.index, mismatches.found_bits,
                       mismatches.expected_bits);
  }
  return fmt::format("{}, such as element {}: {}, not {}", counted(mismatches.count, "wrong element"),
                     mismatches.index, mismatches.found, mismatches.expected);
}

Tally::Tally(cudaStream_t stream) : stream_(stream) {
  clear();
}

void Tally::clear() {
  check(cudaMemsetAsync(memory_.data(), 0, memory_.bytes(), stream_), "clearing a counter");
}

std::optional<Mismatches> Tally::take() {
  Mismatches mismatches;
  check(cudaMemcpyAsync(&mismatches, memory_.data(), sizeof mismatches, cudaMemcpyDeviceToHost, stream_),
        "checking an output");
  synchronize(stream_);
  last_count_ = mismatches.count;
  if (mismatches.count == 0) {
    return std::nullopt;
  }
  clear();
  return mismatches;
}

}  // namespace sb::gpu
