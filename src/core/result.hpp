#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.hpp"
#include "core/hardware.hpp"
#include "core/problem.hpp"

namespace sb {

enum class StopReason {
  Sure,     ///< The confidence interval is inside the target.
  TimeCap,  ///< It never got there.
  AsAsked,  ///< The user's count or duration is done.
};

/// How good a figure is. Shares are fractions of one.
struct Quality {
  std::int64_t samples = 0;
  std::int64_t iterations = 0;
  double seconds = 0;
  /// Standard deviation of the samples over their mean.
  double spread = 0;
  /// Half the width of the median's confidence interval, over the median.
  double error = 0;
  /// Share of the time lost beyond what the typical sample takes.
  double stall_share = 0;
  StopReason stop = StopReason::Sure;
};

/// The state of a GPU while a figure was measured.
struct Conditions {
  double sm_clock_mhz = 0;
  double power_watts = 0;
  double temperature_celsius = 0;
  std::vector<std::string> throttle_reasons;
};

/// What stands behind a measured figure.
struct Evidence {
  Quality quality;
  std::optional<double> bytes_processed;
  std::optional<double> bytes_per_second;
  std::optional<double> flops;
  std::optional<double> share_of_peak;
  std::optional<Conditions> conditions;
  /// The samples, in the metric's unit.
  std::vector<double> series;
};

struct Reading {
  std::string metric;
  /// Which repetition of `run_count`, from 0.
  int run = 0;
  double value = 0;
  Reporting reporting = Reporting::EachRank;
  std::optional<Evidence> evidence;
};

enum class Outcome {
  Passed,
  LeftOut,  ///< A built-in suite does not cover this hardware with it.
  NotRun,   ///< Wholly or partly not measured.
  Failed,
  TimedOut,
  Crashed,
  NodeLost,
  Abandoned,  ///< Stopped because another rank of its group failed.
  Interrupted,
};

/// SuperBench's numbers, where it has one.
namespace return_code {
inline constexpr int success = 0;
inline constexpr int bad_argument = 1;
inline constexpr int bad_result = 3;
inline constexpr int exception = 4;
inline constexpr int not_available = 31;
inline constexpr int failed = 32;
inline constexpr int garbled = 33;
inline constexpr int unsupported = 34;
inline constexpr int no_hardware = 35;
inline constexpr int group_failed = 36;
inline constexpr int timed_out = 124;
inline constexpr int interrupted = 130;
inline constexpr int node_lost = 255;
}  // namespace return_code

/// Why a task is run.
enum class Purpose {
  Planned,
  Repeat,  ///< The planned one gave a borderline figure.
  Search,  ///< To find the culprit in a slow or failed group. Only the journal and the logs keep its result.
};

/// One rank's share of a step, on a host that is known from the context.
struct TaskId {
  int step = 0;
  int round = 0;
  int rank = 0;
  Purpose purpose = Purpose::Planned;

  auto operator<=>(const TaskId&) const = default;
};

struct MonitorSample {
  /// Unix time.
  double time = 0;
  std::map<std::string, double> values;
};

struct Result {
  TaskId task;
  Outcome outcome = Outcome::Passed;
  int return_code = return_code::success;
  /// Unix time.
  double started = 0;
  double ended = 0;
  std::optional<Gpu> gpu;
  std::vector<Reading> readings;
  std::vector<Problem> problems;
  std::vector<MonitorSample> monitor;
};

/// Whether the outcome speaks against the host.
bool is_fault(Outcome outcome);

/// Ends `result` with an outcome other than a pass. The problem's severity follows from the outcome.
void conclude(Result& result, Outcome outcome, int code, std::string text, std::string advice = {});

/// Makes what kept a step of a built-in suite from running a mere note.
void leave_out(Result& result);

/// A result for a task that never produced one of its own.
Result without_measurement(TaskId task, Outcome outcome, int code, std::string text, std::string advice = {});

std::string_view to_string(Outcome outcome);
std::string_view to_string(StopReason stop);

double unix_time();

}  // namespace sb
