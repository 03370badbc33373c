#include "tests/support/recording_uplink.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "benchmarks/catalogue.hpp"

namespace sb::test {

Outcome RecordingUplink::run(std::span<const Runner> runners, const std::string& benchmark,
                             const std::map<std::string, std::string>& arguments) {
  const Descriptor& descriptor = benchmark_named(benchmark);
  Job job{.task = {.id = {.purpose = purpose}, .step = {.benchmark = descriptor.name}, .position = position}};
  for (const auto& [name, written] : arguments) {
    const Parameter* parameter = find_parameter(descriptor, name);
    if (parameter == nullptr) {
      throw std::invalid_argument("no parameter " + name);
    }
    job.task.step.arguments[name] = checked_items(*parameter, {&written, 1});
  }
  check_arguments(descriptor, job.task.step.arguments);
  Workplace workplace{.kept = std::move(kept)};
  done = run_job(job, runners, *this, workplace);
  kept = std::move(workplace.kept);
  // Held here so that it covers every benchmark that any test runs.
  const bool has_work_rate = std::ranges::any_of(readings, [](const auto& named) {
    const auto& evidence = named.second.evidence;
    return evidence && evidence->quality.iterations > 0 && evidence->quality.seconds > 0;
  });
  // A dataset can be sized or made without any work being timed.
  const bool may_be_untimed = readings.empty() || benchmark == "command" || arguments.contains("action");
  EXPECT_TRUE(has_work_rate || may_be_untimed || done.outcome != Outcome::Passed)
      << benchmark << " reports no work rate";
  return done.outcome;
}

std::string RecordingUplink::problem_text() const {
  std::string text;
  for (const Problem& problem : problems) {
    text += problem.part + ": " + problem.text + '\n';
  }
  return text;
}

void RecordingUplink::send(const Message& message) {
  const std::scoped_lock lock(lock_);
  std::visit(Overloaded{[&](const Reading& reading) { readings[reading.metric] = reading; },
                        [&](const Problem& problem) { problems.push_back(problem); },
                        [&](const Gpu& used) { gpu = used; }, [](const auto& /*other*/) {}},
             message);
}

Message RecordingUplink::receive() {
  throw std::logic_error("this rank is alone");
}

void RecordingUplink::before_check(std::span<std::byte> output) {
  const std::scoped_lock lock(lock_);
  if (plant_fault) {
    plant_fault(output);
  }
}

}  // namespace sb::test
