#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/storage/disk/disk.hpp"
#include "benchmarks/storage/disk/request_loop.hpp"
#include "core/latency_histogram.hpp"
#include "worker/context.hpp"
#include "worker/thread_team.hpp"

namespace sb::disk {

struct JobFigures {
  /// An iteration is a request in either direction.
  Estimate estimate;
  LatencyHistogram reads;
  LatencyHistogram writes;
};

/// One job on one disk.
class JobRun {
 public:
  JobRun(Context& context, const Disk& disk, Job job, Engine engine);

  /// The queues never drain: one more thread watches their counts. Throws Fault for an I/O error.
  JobFigures measure();
  /// Reads blocks of the job again, and says what is wrong with them; empty if nothing is.
  std::string verify();

 private:
  enum class Phase { Ramp, Timed, Over };

  /// On cache lines of its own, as its thread writes to it all the time.
  struct alignas(128) Lane {
    std::optional<RequestLoop> loop;
    std::atomic<std::int64_t> completed = 0;
    LatencyHistogram reads;
    LatencyHistogram writes;
  };

  /// Calls `work` on each lane's thread, and `watch` beside them. A failure ends the phase.
  void on_each_lane(const std::function<void(std::size_t lane)>& work, const std::function<void()>& watch);
  /// False as soon as all lanes have returned.
  bool lanes_run_until(Instant time);
  std::int64_t completed() const;
  std::optional<std::int64_t> request_count() const;
  std::optional<Estimate> sample();

  using BlockCheck = std::function<std::string(std::size_t lane, const RequestLoop::Finished& read)>;
  std::string read_back(std::uint64_t poison, const BlockCheck& check);
  std::string compare_two_reads();

  Context& context_;
  const Disk& disk_;
  Job job_;
  std::uint64_t generation_;
  std::vector<Lane> lanes_;
  ThreadTeam team_;
  std::atomic<Phase> phase_ = Phase::Ramp;
  std::mutex lock_;
  std::condition_variable lane_returned_;
  std::size_t running_lanes_ = 0;
};

}  // namespace sb::disk
