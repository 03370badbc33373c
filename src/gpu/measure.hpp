#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gpu/device.hpp"

// The harness for GPU work: timing as the `timing` parameter asks, with the GPU's conditions recorded.
namespace sb::gpu {

/// For work that settles at once, such as copies.
inline Sampling brief_sampling() {
  return {.warm_up_time = Seconds(0.008), .minimum_time = Seconds(0.04), .time_cap = Seconds(0.2)};
}

/// For work that drives the GPU into its power limit, where the clock takes a while to settle.
inline Sampling sampling_under_load() {
  return {.warm_up_time = Seconds(0.28), .minimum_time = Seconds(0.15), .time_cap = Seconds(0.32)};
}

/// Work on one stream, which runs beside that of the other lanes.
struct Lane {
  Device* device = nullptr;
  cudaStream_t stream = nullptr;
  /// Queues one iteration.
  std::function<void()> enqueue;
  /// False for a lane that is only there to load the others.
  bool timed = true;
  /// How many iterations are queued before the GPU starts. Work that takes less than its launch needs many,
  /// or its time is the CPU's.
  std::int64_t head_start = 1;
};

/// Times what `enqueue` puts on the device's stream.
Measurement measure(Device& device, const Workload& workload, const Sampling& sampling,
                    std::function<void()> enqueue);

/// Starts the lanes together, and takes the slowest. The conditions are those of the first lane's GPU.
Measurement measure(std::span<const Lane> lanes, const Workload& workload, const Sampling& sampling);

/// For work whose timing is itself the method, such as a launch's latency.
Measurement measure_as_timed(Device& device, const Workload& workload, const Sampling& sampling,
                             const TimedWork& work);
/// The same for several in turns, which share their conditions.
std::vector<Measurement> measure_in_turns(Device& device, std::span<const Turn> turns,
                                          const Sampling& sampling);

}  // namespace sb::gpu
