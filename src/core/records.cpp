#include "core/records.hpp"

#include <algorithm>

namespace sb {
namespace {

Problem problem_of(const Lost& lost, bool was_reached) {
  if (!was_reached) {
    return {Severity::Unverified, "was never reached: " + lost.reason,
            "Check that ssh works without a prompt, and that the host has Open MPI and this sb (sb deploy)."};
  }
  return {lost.host_to_blame ? Severity::Fault : Severity::Unverified,
          "was lost during the run: " + lost.reason,
          lost.host_to_blame ? "Check its power, its network and its kernel log."
                             : "Finish it with sb run --resume."};
}

/// A second measurement replaces the first, unless it has nothing to say. A failure never replaces a figure.
void add_repeat(NodeRecord& node, Result repeat) {
  repeat.task.purpose = Purpose::Planned;
  const auto first = std::ranges::find(node.results, repeat.task, &Result::task);
  if (first == node.results.end() || first->outcome != Outcome::Passed) {
    return;
  }
  if (repeat.outcome == Outcome::Passed) {
    repeat.problems.push_back({Severity::Note, "was measured again, since its first figure was borderline"});
    *first = std::move(repeat);
  } else if (is_fault(repeat.outcome)) {
    repeat.readings = std::move(first->readings);
    *first = std::move(repeat);
  }
}

void add_result(NodeRecord& node, Result result) {
  for (Reading& reading : result.readings) {
    reading.evidence.reset();
  }
  if (result.task.purpose == Purpose::Planned) {
    node.results.push_back(std::move(result));
  } else if (result.task.purpose == Purpose::Repeat) {
    add_repeat(node, std::move(result));
  }
}

}  // namespace

void excuse(Result& result, const std::string& reason) {
  result.outcome = Outcome::LeftOut;
  result.readings.clear();
  result.problems = {{Severity::Note, reason}};
}

void add_to_record(NodeRecord& node, const Message& message) {
  std::visit(
      Overloaded{
          [&](const Hello& hello) { node.hardware = hello.hardware; },
          [&](const Lost& lost) { node.problems.push_back(problem_of(lost, node.hardware.has_value())); },
          [&](const Problem& problem) { node.problems.push_back(problem); },
          [&](const Result& result) { add_result(node, result); },
          [&](const Excused& excused) {
            const auto result = std::ranges::find(node.results, excused.task, &Result::task);
            if (result != node.results.end() && result->outcome != Outcome::Passed) {
              excuse(*result, excused.reason);
            }
          },
          [](const auto& /*only_for_the_logs*/) {},
      },
      message);
}

}  // namespace sb
