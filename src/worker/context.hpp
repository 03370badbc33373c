#pragma once

#include <any>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/messages.hpp"
#include "core/sampler.hpp"
#include "os/topology.hpp"

namespace sb {

/// The worker's line to its supervisor.
class Uplink {
 public:
  virtual ~Uplink() = default;
  virtual void send(const Message& message) = 0;
  virtual Message receive() = 0;
  /// Shown each output, in host or GPU memory, just before it is checked. Tests plant faults here.
  virtual void before_check(std::span<std::byte> /*output*/) {}
};

/// Does the work this many times, and says how long that took.
using TimedWork = std::function<Seconds(std::int64_t iterations)>;

/// Times `work(iterations)` on the host's clock.
TimedWork host_timed(std::function<void(std::int64_t iterations)> work);

/// What one iteration does.
struct Workload {
  double bytes = 0;
  double operations = 0;
  /// The hardware's limit a second: in operations if there are any, else in bytes.
  std::optional<double> peak;
};

struct Measurement {
  Workload workload;
  Estimate estimate;
  std::optional<Conditions> conditions;
};

struct Turn {
  Workload workload;
  TimedWork work;
};

/// What lasts from one of a worker's jobs to the next.
struct Workplace {
  os::Topology topology;
  /// Something that is slow to make, which a job leaves for the next.
  std::any kept;
};

/// All that a run function may touch: its parameters, its place, the harness, and the way out for results.
/// A run function throws Unavailable if it cannot measure at all, and Fault if the part fails.
/// Several threads may measure and report at once.
class Context {
 public:
  Context(Job job, const Descriptor& benchmark, Uplink& uplink, Workplace& workplace);

  const Arguments& arguments() const { return arguments_; }
  const Task& task() const { return job_.task; }
  const Position& position() const { return job_.task.position; }
  /// PROC_RANK and its kin, and what the step's `env` and `prefix` set.
  const Variables& variables() const { return job_.variables; }
  const os::Topology& topology() const { return workplace_.topology; }
  std::any& kept() { return workplace_.kept; }
  /// What the user's prefix or `numa` parameter demands; it is already in force.
  const Binding& binding() const { return job_.binding; }

  /// The benchmark's `defaults` with the user's wishes on top. The two names are those of its own
  /// parameters for the count of warm-up and of timed iterations.
  Sampling sampling(Sampling defaults, std::string_view warm_up_count = {},
                    std::string_view count = {}) const;
  Measurement measure(const Workload& workload, const Sampling& sampling, const TimedWork& work);
  /// Takes a sample of each in turn, so that every figure spans the whole time and a slow spell hits all
  /// alike.
  std::vector<Measurement> measure_in_turns(std::span<const Turn> turns, const Sampling& sampling);

  /// Reports `amount` a second, where one iteration does `amount`.
  void report_rate(std::string metric, const Measurement& measurement, double amount);
  /// Reports the time of an iteration, in a unit of which a second has `units_per_second`.
  void report_time(std::string metric, const Measurement& measurement, double units_per_second);
  void report_value(std::string metric, double value);
  /// Reports `{metric}_50` to `{metric}_99.9`, each one of the values, as SuperBench picks them.
  void report_percentiles(const std::string& metric, std::span<const double> values);

  /// Says which GPU this rank is about.
  void report_gpu(const Gpu& gpu);
  /// A fault makes the result fail, and an unverified problem makes it incomplete; the run function goes on.
  void report_problem(Problem problem, std::optional<int> code = {});
  void wrong_data(std::string text, std::string part = {});
  /// A case that this hardware cannot run. Unless the user `asked` for it by name, it is only a note.
  void unsupported(std::string text, bool asked);
  /// Runs one case of several. If it throws Unavailable it is marked as unsupported, and the others go on.
  void try_case(const std::string& name, bool asked, const std::function<void()>& run);
  /// Call it with each output before checking it.
  void before_check(void* output, std::size_t bytes);
  /// Tells the supervisor that this rank has not hung. Measuring and reporting do so too.
  void progress();

  /// Waits for every rank of the group, and gives their non-empty payloads by group rank.
  std::map<int, std::string> gather(std::string payload);
  /// Whether every rank of the group gives this same text, and it is not empty.
  bool all_hold(const std::string& text);

  // For the worker.
  void begin_run(int run) { run_ = run; }
  /// A rank that skipped every case has verified nothing, and does not pass.
  Done finish();

 private:
  void report(std::string metric, double value, std::optional<Evidence> evidence);
  void report_measured(std::string metric, const Measurement& measurement,
                       const std::function<double(double)>& unit);

  Job job_;
  Arguments arguments_;
  Uplink& uplink_;
  Workplace& workplace_;
  int run_ = 0;
  std::atomic<bool> measured_ = false;
  std::atomic<bool> skipped_ = false;
  std::mutex status_lock_;
  Done status_;
  std::atomic<Instant> last_progress_;
};

}  // namespace sb
