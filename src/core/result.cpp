#include "core/result.hpp"

#include <array>
#include <utility>

namespace sb {
namespace {

Severity severity_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::Passed:
    case Outcome::LeftOut:
      return Severity::Note;
    case Outcome::NotRun:
    case Outcome::Abandoned:
    case Outcome::Interrupted:
      return Severity::Unverified;
    default:
      return Severity::Fault;
  }
}

}  // namespace

bool is_fault(Outcome outcome) {
  return severity_of(outcome) == Severity::Fault;
}

void conclude(Result& result, Outcome outcome, int code, std::string text, std::string advice) {
  result.outcome = outcome;
  result.return_code = code;
  result.ended = unix_time();
  result.problems.push_back(
      {.severity = severity_of(outcome), .text = std::move(text), .advice = std::move(advice)});
}

void leave_out(Result& result) {
  result.outcome = Outcome::LeftOut;
  for (Problem& problem : result.problems) {
    problem.severity = Severity::Note;
  }
}

Result without_measurement(TaskId task, Outcome outcome, int code, std::string text, std::string advice) {
  Result result{.task = task, .started = unix_time()};
  conclude(result, outcome, code, std::move(text), std::move(advice));
  return result;
}

std::string_view to_string(Outcome outcome) {
  return std::array{"passed",  "left out",  "not run",   "failed",     "timed out",
                    "crashed", "node lost", "abandoned", "interrupted"}
      .at(static_cast<std::size_t>(outcome));
}

std::string_view to_string(StopReason stop) {
  return std::array{"sure", "time cap", "as asked"}.at(static_cast<std::size_t>(stop));
}

double unix_time() {
  return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace sb
