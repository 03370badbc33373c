#include "worker/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/error.hpp"
#include "core/statistics.hpp"

namespace sb {
namespace {

/// Long runs keep the means of neighbouring samples, so that a result stays small.
std::vector<double> thinned(std::span<const double> series) {
  constexpr std::size_t most_points = 500;
  const std::size_t stride = (series.size() + most_points - 1) / most_points;
  std::vector<double> points;
  for (std::size_t first = 0; first < series.size(); first += stride) {
    points.push_back(mean(series.subspan(first, std::min(stride, series.size() - first))));
  }
  return points;
}

Evidence evidence_of(const Measurement& measurement) {
  const auto& [workload, estimate, conditions] = measurement;
  const double seconds = estimate.per_iteration.count();
  Evidence evidence{
      .quality = estimate.quality, .conditions = conditions, .series = thinned(estimate.series)};
  if (workload.bytes > 0) {
    evidence.bytes_processed = workload.bytes * estimate.quality.iterations;
    evidence.bytes_per_second = workload.bytes / seconds;
  }
  if (workload.operations > 0) {
    evidence.flops = workload.operations / seconds;
  }
  if (workload.peak) {
    evidence.share_of_peak = evidence.flops.value_or(workload.bytes / seconds) / *workload.peak;
  }
  return evidence;
}

}  // namespace

TimedWork host_timed(std::function<void(std::int64_t)> work) {
  return [work = std::move(work)](std::int64_t iterations) -> Seconds {
    const auto start = Clock::now();
    work(iterations);
    return Clock::now() - start;
  };
}

Context::Context(Job job, const Descriptor& benchmark, Uplink& uplink, Workplace& workplace)
    : job_(std::move(job)),
      arguments_(benchmark, job_.task.step.arguments),
      uplink_(uplink),
      workplace_(workplace) {
  if (const auto node = arguments_.optional_integer("numa")) {
    job_.binding.cpu_nodes = {static_cast<int>(*node)};
  }
}

Sampling Context::sampling(Sampling defaults, std::string_view warm_up_count, std::string_view count) const {
  if (!warm_up_count.empty() && arguments_.given(warm_up_count)) {
    defaults.warm_up_count = arguments_.integer(warm_up_count);
  }
  if (!count.empty() && arguments_.given(count)) {
    defaults.count = arguments_.integer(count);
  }
  if (arguments_.real("duration") > 0) {
    defaults.duration = Seconds(arguments_.real("duration"));
  }
  if (arguments_.given("target_error")) {
    defaults.target_error = arguments_.real("target_error") / 100;
  }
  if (arguments_.given("min_time")) {
    defaults.minimum_time = Seconds(arguments_.real("min_time"));
    defaults.time_cap = std::max(defaults.time_cap, 2 * defaults.minimum_time);
  }
  if (arguments_.given("time_cap")) {
    defaults.time_cap = Seconds(arguments_.real("time_cap"));
  }
  return defaults;
}

Measurement Context::measure(const Workload& workload, const Sampling& sampling, const TimedWork& work) {
  const Turn only{workload, work};
  return measure_in_turns({&only, 1}, sampling).front();
}

std::vector<Measurement> Context::measure_in_turns(std::span<const Turn> turns, const Sampling& sampling) {
  measured_ = true;
  std::vector<Sampler> samplers(turns.size(), Sampler(sampling));
  while (std::ranges::any_of(samplers, &Sampler::next_iterations)) {
    for (std::size_t i = 0; i < turns.size(); ++i) {
      if (const std::int64_t iterations = samplers[i].next_iterations()) {
        samplers[i].record({iterations, turns[i].work(iterations)});
        progress();
      }
    }
  }
  std::vector<Measurement> measurements;
  measurements.reserve(turns.size());
  for (std::size_t i = 0; i < turns.size(); ++i) {
    measurements.push_back({turns[i].workload, samplers[i].estimate()});
  }
  return measurements;
}

void Context::report_rate(std::string metric, const Measurement& measurement, double amount) {
  report_measured(std::move(metric), measurement, [&](double seconds) { return amount / seconds; });
}

void Context::report_time(std::string metric, const Measurement& measurement, double units_per_second) {
  report_measured(std::move(metric), measurement, [&](double seconds) { return seconds * units_per_second; });
}

void Context::report_value(std::string metric, double value) {
  report(std::move(metric), value, std::nullopt);
}

void Context::report_percentiles(const std::string& metric, std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  for (const double percent : {50.0, 90.0, 95.0, 99.0, 99.9}) {
    report_value(fmt::format("{}_{}", metric, percent),
                 sorted[std::lrint((sorted.size() - 1) * percent / 100)]);
  }
}

void Context::report_measured(std::string metric, const Measurement& measurement,
                              const std::function<double(double)>& unit) {
  Evidence evidence = evidence_of(measurement);
  for (double& point : evidence.series) {
    point = unit(point);
  }
  report(std::move(metric), unit(measurement.estimate.per_iteration.count()), std::move(evidence));
}

void Context::report(std::string metric, double value, std::optional<Evidence> evidence) {
  const Metric* declared = find_metric(arguments_.benchmark(), metric);
  if (declared == nullptr || !std::isfinite(value)) {
    throw std::logic_error(fmt::format("{} is no valid value for the metric '{}'", value, metric));
  }
  measured_ = true;
  const bool for_group = declared->role == MetricRole::GroupPace && position().group_size > 1;
  uplink_.send(Reading{std::move(metric), run_, value, for_group ? Reporting::Once : declared->reporting,
                       std::move(evidence)});
}

void Context::report_gpu(const Gpu& gpu) {
  uplink_.send(gpu);
}

void Context::report_problem(Problem problem, std::optional<int> code) {
  const std::scoped_lock lock(status_lock_);
  if (problem.severity == Severity::Fault && status_.outcome != Outcome::Failed) {
    status_ = {Outcome::Failed, code.value_or(return_code::failed)};
  } else if (problem.severity == Severity::Unverified && status_.outcome == Outcome::Passed) {
    status_ = {Outcome::NotRun, code.value_or(return_code::unsupported)};
  }
  uplink_.send(std::move(problem));
}

void Context::wrong_data(std::string text, std::string part) {
  report_problem(
      {Severity::Fault, std::move(text), "Take the node out of service: it corrupts data.", std::move(part)},
      return_code::bad_result);
}

void Context::unsupported(std::string text, bool asked) {
  skipped_ = true;
  const bool is_gap = asked && !task().step.optional;
  report_problem({.severity = is_gap ? Severity::Unverified : Severity::Note,
                  .text = std::move(text),
                  .advice = is_gap ? "Take the case out of the config for this hardware." : ""});
}

void Context::try_case(const std::string& name, bool asked, const std::function<void()>& run) {
  try {
    run();
  } catch (const Unavailable& error) {
    unsupported(fmt::format("skipped {}: {}", name, error.what()), asked);
  }
}

Done Context::finish() {
  if (skipped_ && !measured_ && status_.outcome == Outcome::Passed) {
    report_problem({Severity::Unverified, "could run none of its cases"});
  }
  return status_;
}

void Context::before_check(void* output, std::size_t bytes) {
  uplink_.before_check({static_cast<std::byte*>(output), bytes});
}

void Context::progress() {
  if (const Instant now = Clock::now(); now - last_progress_.load() > Seconds(1)) {
    last_progress_ = now;
    uplink_.send(Heartbeat{});
  }
}

std::map<int, std::string> Context::gather(std::string payload) {
  if (position().group_size == 1) {
    return payload.empty() ? std::map<int, std::string>{}
                           : std::map<int, std::string>{{0, std::move(payload)}};
  }
  uplink_.send(Arrived{task().id, std::move(payload)});
  return std::get<Gathered>(uplink_.receive()).payloads;
}

bool Context::all_hold(const std::string& text) {
  // Every payload goes to every rank, so only the first rank and those that differ send one.
  const auto first = gather(position().group_rank == 0 ? text : "");
  return !first.empty() && gather(text == first.at(0) ? "" : "differs").empty();
}

}  // namespace sb
