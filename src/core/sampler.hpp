#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/result.hpp"
#include "core/time.hpp"

namespace sb {

/// When to start and stop sampling. Times count the timed work only.
struct Sampling {
  double target_error = 0.0025;
  /// A sample holds as many iterations as fill this time.
  Seconds sample_time{0.004};
  Seconds warm_up_time{0.02};
  Seconds minimum_time{0.1};
  Seconds time_cap{1};

  // What a user sets is honoured exactly. With both a count and a duration, the first one reached ends it.
  std::optional<std::int64_t> warm_up_count;
  std::optional<std::int64_t> count;
  std::optional<Seconds> duration;
};

struct Sample {
  std::int64_t iterations = 0;
  Seconds time{0};
};

struct Estimate {
  Seconds per_iteration{0};
  Quality quality;
  /// Seconds an iteration, for each sample kept.
  std::vector<double> series;
};

/// Restates an estimate whose iterations each held `parts` of the thing to be timed.
void split_iterations(Estimate& estimate, std::int64_t parts);

/// The stopping rule; docs/measurement.md explains it. It reads no clock, so ranks that record the same
/// samples make the same decisions.
class Sampler {
 public:
  explicit Sampler(const Sampling& sampling);

  /// How many iterations the next sample should hold; 0 when sampling is over.
  std::int64_t next_iterations() const;
  void record(const Sample& sample);
  bool warming_up() const;

  /// Needs at least one sample after the warm-up.
  Estimate estimate() const;

 private:
  bool as_asked() const;
  bool should_stop() const;

  Sampling sampling_;
  std::optional<Sample> latest_;
  Sample warm_up_total_;
  Sample total_;
  std::vector<Sample> samples_;
  bool stopped_ = false;
};

}  // namespace sb
