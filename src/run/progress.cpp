#include "run/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "core/text.hpp"
#include "run/names.hpp"
#include "run/placement.hpp"

namespace sb {
namespace {

bool is_live_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && kind != nullptr && std::string_view(kind) != "dumb";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool is_mishap(const Message& message) {
  const Result* result = std::get_if<Result>(&message);
  // An interrupt would print a line for each rank of each step that is left.
  const bool went_wrong = result != nullptr && result->outcome != Outcome::Interrupted &&
                          std::ranges::any_of(result->problems, [](const Problem& problem) {
                            return problem.severity != Severity::Note;
                          });
  return went_wrong || std::holds_alternative<Lost>(message) || std::holds_alternative<Notice>(message) ||
         std::holds_alternative<Problem>(message);
}

std::string describe_trial(const Plan& plan, const Trial& trial) {
  return fmt::format("{} {} {} on {} {}{}", plan.steps.at(trial.step).name,
                     trial.purpose == Purpose::Search ? "search round" : "round", trial.round,
                     some_of(names_of(plan, trial.hosts)),
                     std::array{"passed", "failed", "was spoiled", "did not run"}.at(
                         static_cast<std::size_t>(trial.outcome)),
                     trial.figure ? fmt::format(": {} {:.4g}", trial.metric, *trial.figure) : "");
}

}  // namespace

std::string describe_event(const Plan& plan, const Envelope& envelope) {
  const auto name = [&](const TaskId& task) {
    const char* purpose =
        std::array{"", " (measured again)", " (search)"}.at(static_cast<std::size_t>(task.purpose));
    return fmt::format("{} rank {}{}", plan.steps.at(task.step).name, task.rank, purpose);
  };
  if (const auto* notice = std::get_if<Notice>(&envelope.message)) {
    return notice->text;
  }
  const std::string event =
      std::visit(Overloaded{
                     [](const Hello& hello) { return describe(hello.hardware); },
                     [&](const Started& started) { return name(started.task) + " started"; },
                     [&](const Result& result) {
                       return fmt::format("{} {} ({:.1f} s){}", name(result.task), to_string(result.outcome),
                                          result.ended - result.started,
                                          result.problems.empty() ? "" : ": " + result.problems.back().text);
                     },
                     [](const Lost& lost) { return "lost: " + lost.reason; },
                     [](const Problem& problem) {
                       return problem.part.empty() ? problem.text : problem.part + ": " + problem.text;
                     },
                     [&](const Excused& excused) {
                       return name(excused.task) + " is not to blame: it " + excused.reason;
                     },
                     [&](const Trial& trial) { return describe_trial(plan, trial); },
                     [](const auto& /*other*/) { return std::string(); },
                 },
                 envelope.message);
  return event.empty() ? event : printable(fmt::format("{}: {}", plan.hosts.at(envelope.host), event));
}

Progress::Progress(const Plan& plan) : plan_(plan), live_(is_live_terminal()), step_of_(plan.hosts.size()) {}

Progress::~Progress() {
  erase_bar();
}

void Progress::note(const Envelope& envelope) {
  constexpr std::size_t most_hosts_described = 16;
  if (const auto* started = std::get_if<Started>(&envelope.message)) {
    const int step = started->task.step;
    running_.emplace(started->task, envelope.host);
    step_of_[envelope.host] = std::max(step, step_of_[envelope.host]);
    if (step >= steps_announced_) {
      steps_announced_ = step + 1;
      const std::string engine = engine_of(plan_.steps[step]);
      print(fmt::format("step {} of {}: {}{}", step + 1, plan_.steps.size(), plan_.steps[step].name,
                        engine.empty() ? "" : fmt::format(" ({} engine)", engine)));
    }
    if (started->task.purpose != Purpose::Planned &&
        follow_ups_.emplace(step, started->task.purpose).second) {
      print(fmt::format("{}: {}", plan_.steps[step].name,
                        started->task.purpose == Purpose::Search ? "searching for the cause of a bad group"
                                                                 : "measuring borderline figures again"));
    }
  } else if (const auto* result = std::get_if<Result>(&envelope.message)) {
    running_.erase({result->task, envelope.host});
  }
  if (is_mishap(envelope.message) ||
      (std::holds_alternative<Hello>(envelope.message) && plan_.hosts.size() <= most_hosts_described)) {
    print(describe_event(plan_, envelope));
  }
}

void Progress::print(const std::string& line) {
  erase_bar();
  std::fputs(fmt::format("[{:6.1f} s] {}\n", Seconds(Clock::now() - started_).count(), line).c_str(), stderr);
}

void Progress::erase_bar() {
  if (std::exchange(bar_shown_, false)) {
    std::fputs("\r\x1b[K", stderr);
  }
}

void Progress::refresh() {
  const Instant now = Clock::now();
  if (!live_ || (bar_shown_ && now - last_drawn_ < Seconds(0.1))) {
    return;
  }
  last_drawn_ = now;
  constexpr std::size_t bar_width = 20;
  const std::size_t all_steps = std::max<std::size_t>(1, plan_.hosts.size() * plan_.steps.size());
  const std::size_t filled =
      bar_width * std::reduce(step_of_.begin(), step_of_.end(), std::size_t{0}) / all_steps;
  const std::string doing =
      running_.empty() ? "starting"
                       : fmt::format("{}, {} at work", plan_.steps[running_.begin()->first.step].name,
                                     counted(running_.size(), "rank"));
  const std::string line = fmt::format("[{:6.1f} s] [{:<{}}] {}", (now - started_).count(),
                                       std::string(filled, '#'), bar_width, doing);
  std::fputs(fmt::format("\r{}\x1b[K", line.substr(0, terminal_width() - 1)).c_str(), stderr);
  bar_shown_ = true;
}

}  // namespace sb
