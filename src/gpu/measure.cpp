#include "gpu/measure.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "gpu/telemetry.hpp"

namespace sb::gpu {
namespace {

class LaneTimer {
 public:
  LaneTimer(std::span<const Lane> lanes, bool cold) : lanes_(lanes), gate_(lanes.front().device->gate()) {
    for (const Lane& lane : lanes_) {
      lane.device->activate();
      const std::size_t cache_bytes = cold ? lane.device->attribute(cudaDevAttrL2CacheSize) : 0;
      states_.push_back({make_event(), make_event(), cold ? Buffer(2 * cache_bytes) : Buffer()});
    }
  }
  LaneTimer(const LaneTimer&) = delete;
  LaneTimer& operator=(const LaneTimer&) = delete;
  ~LaneTimer() { gate_.open(); }

  Seconds batch(std::int64_t iterations) {
    for_each_lane([](const Lane& lane, State& state) { record(state.start, lane.stream); });
    const std::int64_t ahead = std::min(iterations, lanes_.front().head_start);
    enqueue(ahead);
    gate_.open();
    enqueue(iterations - ahead);
    for_each_lane([&](const Lane& lane, State& state) {
      record(state.stop, lane.stream);
      gate_.hold(lane.stream);
    });
    check(cudaGetLastError(), "launching a kernel");
    double slowest = 0;
    for_each_lane([&](const Lane& lane, State& state) {
      const double seconds = seconds_between(state.start, state.stop);
      slowest = lane.timed ? std::max(slowest, seconds) : slowest;
    });
    return Seconds(slowest);
  }

  Seconds cold(std::int64_t iterations) {
    Seconds total{0};
    for (std::int64_t i = 0; i < iterations; ++i) {
      for_each_lane([](const Lane& lane, State& state) {
        poison(state.cache_filler.data(), state.cache_filler.bytes(), lane.stream);
      });
      total += batch(1);
    }
    return total;
  }

  void run_untimed(std::int64_t iterations) {
    enqueue(iterations);
    finish();
  }

  void finish() {
    gate_.open();
    for_each_lane([](const Lane& lane, State& /*state*/) { synchronize(lane.stream); });
  }

 private:
  struct State {
    Event start;
    Event stop;
    Buffer cache_filler;
  };

  template <class Action>
  void for_each_lane(Action action) {
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (lanes_.size() > 1) {
        lanes_[i].device->activate();
      }
      action(lanes_[i], states_[i]);
    }
  }

  void enqueue(std::int64_t iterations) {
    for (std::int64_t i = 0; i < iterations; ++i) {
      for_each_lane([](const Lane& lane, State& /*state*/) { lane.enqueue(); });
    }
  }

  std::span<const Lane> lanes_;
  Gate& gate_;
  std::vector<State> states_;
};

}  // namespace

Measurement measure_as_timed(Device& device, const Workload& workload, const Sampling& sampling,
                             const TimedWork& work) {
  const Turn only{workload, work};
  return measure_in_turns(device, {&only, 1}, sampling).front();
}

std::vector<Measurement> measure_in_turns(Device& device, std::span<const Turn> turns,
                                          const Sampling& sampling) {
  Telemetry telemetry(device);
  std::vector<Measurement> measurements = device.context().measure_in_turns(turns, sampling);
  const Conditions conditions = telemetry.finish();
  device.note_conditions(conditions);
  for (Measurement& measurement : measurements) {
    measurement.conditions = conditions;
  }
  return measurements;
}

Measurement measure(std::span<const Lane> lanes, const Workload& workload, const Sampling& sampling) {
  Device& device = *lanes.front().device;
  const std::string timing = device.context().arguments().text("timing");
  LaneTimer timer(lanes, timing == "cold");
  TimedWork work = std::bind_front(timing == "cold" ? &LaneTimer::cold : &LaneTimer::batch, &timer);
  if (timing == "cpu") {
    work = host_timed(std::bind_front(&LaneTimer::run_untimed, &timer));
  }
  timer.finish();
  Measurement measurement = measure_as_timed(device, workload, sampling, work);
  timer.finish();
  return measurement;
}

Measurement measure(Device& device, const Workload& workload, const Sampling& sampling,
                    std::function<void()> enqueue) {
  const Lane lane{&device, device.stream(), std::move(enqueue)};
  return measure({&lane, 1}, workload, sampling);
}

}  // namespace sb::gpu
