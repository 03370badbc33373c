#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "core/sampler.hpp"

namespace sb::network {

/// Samples traffic that flows without a pause, so that no sample pays for filling or draining the wire.
/// An iteration is one message. Several threads may feed one meter.
class Meter {
 public:
  Meter(const Sampling& sampling, std::int64_t message_bytes);

  /// These bytes of payload have been delivered. The first call only starts the clock.
  void add(std::int64_t bytes, Instant now = Clock::now());
  bool done() const { return done_; }
  /// Needs `done`.
  Estimate estimate() const { return sampler_.estimate(); }

 private:
  Sampler sampler_;
  Seconds sample_time_;
  std::int64_t message_bytes_;
  std::int64_t messages_left_;
  std::int64_t pending_bytes_ = 0;
  std::optional<Instant> sample_start_;
  std::atomic<bool> done_ = false;
  std::mutex lock_;
};

}  // namespace sb::network
