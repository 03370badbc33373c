#include "benchmarks/network/traffic/meter.hpp"

#include <algorithm>
#include <limits>

namespace sb::network {

Meter::Meter(const Sampling& sampling, std::int64_t message_bytes)
    : sampler_(sampling),
      sample_time_(sampling.sample_time),
      message_bytes_(message_bytes),
      messages_left_(sampling.count.value_or(std::numeric_limits<std::int64_t>::max())) {}

void Meter::add(std::int64_t bytes, Instant now) {
  const std::scoped_lock hold(lock_);
  if (done_) {
    return;
  }
  if (!sample_start_) {
    sample_start_ = now;
    return;
  }
  pending_bytes_ += bytes;
  const std::int64_t arrived = pending_bytes_ / message_bytes_;
  const Seconds elapsed = now - *sample_start_;
  const bool timed = !sampler_.warming_up();
  const bool ends_count = timed && arrived >= messages_left_;
  if (arrived == 0 || (elapsed < sample_time_ && !ends_count)) {
    return;
  }
  // What came beyond the sample's whole messages goes into the next one, with its share of the time.
  const std::int64_t messages = ends_count ? messages_left_ : arrived;
  const Seconds time = elapsed * (static_cast<double>(messages * message_bytes_) / pending_bytes_);
  sampler_.record({messages, time});
  messages_left_ -= timed ? messages : 0;
  pending_bytes_ -= messages * message_bytes_;
  *sample_start_ += time;
  done_ = sampler_.next_iterations() == 0;
}

}  // namespace sb::network
