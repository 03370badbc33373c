#include "node/running_task.hpp"

#include <fmt/core.h>

#include <utility>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr std::size_t log_limit = 16 << 20;
constexpr const char* look_at_the_log = "Read the node's sb-bench.log and its kernel log.";

}  // namespace

RunningTask::RunningTask(const Job& job, std::unique_ptr<WorkerProcess> worker, std::vector<Message>& outbox)
    : worker_(std::move(worker)),
      outbox_(outbox),
      timeout_(job.task.step.timeout_seconds),
      patience_(benchmark_named(job.task.step.benchmark).patience),
      result_{.task = job.task.id, .started = unix_time()} {
  worker_->send(job);
  outbox_.emplace_back(Started{id()});
}

void RunningTask::advance() {
  WorkerProcess::News news = worker_->receive();
  log(news.output);
  for (Message& message : news.messages) {
    if (!finished_) {
      accept(std::move(message));
    }
  }
  if (finished_) {
    return;
  }
  if (news.garbage) {
    abort(Outcome::Crashed, return_code::garbled,
          fmt::format("sent garbage in place of results: '{}'", *news.garbage), look_at_the_log);
  } else if (news.exit) {
    note_exit(*news.exit);
  } else {
    check_deadline();
  }
}

void RunningTask::accept(Message message) {
  // The monitor's thread goes on when the benchmark hangs, so its samples are no progress.
  if (auto* sample = std::get_if<MonitorSample>(&message)) {
    result_.monitor.push_back(std::move(*sample));
    return;
  }
  last_progress_ = Clock::now();
  std::visit(Overloaded{
                 [&](Gpu& gpu) { result_.gpu = std::move(gpu); },
                 [&](Reading& reading) { result_.readings.push_back(std::move(reading)); },
                 [&](Problem& problem) { result_.problems.push_back(std::move(problem)); },
                 [&](Arrived& arrived) {
                   waits_for_group_ = true;
                   outbox_.emplace_back(Arrived{id(), std::move(arrived.payload)});
                 },
                 [&](Done& done) {
                   result_.outcome = done.outcome;
                   result_.return_code = done.return_code;
                   finish();
                 },
                 [](auto& /*sign_of_life*/) {},
             },
             message);
}

void RunningTask::log(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!trim(line).empty()) {
      last_line_ = trim(line).substr(0, 200);
    }
    if (logged_bytes_ <= log_limit) {
      logged_bytes_ += line.size() + 1;
      text +=
          logged_bytes_ <= log_limit ? line : fmt::format("[output past {} MiB is dropped]", log_limit >> 20);
      text += '\n';
    }
  }
  if (!text.empty()) {
    outbox_.emplace_back(Output{id(), std::move(text)});
  }
}

void RunningTask::note_exit(const os::ExitStatus& status) {
  if (worker_->has_spoken()) {
    abort(Outcome::Crashed, status.code == 0 ? return_code::failed : status.code,
          "crashed: its worker " + describe(status), look_at_the_log);
  } else {
    abort(Outcome::NotRun, return_code::not_available, "could not run: its worker did not start",
          "Install what is missing on this node; GPU benchmarks need a build with CUDA.");
  }
}

void RunningTask::check_deadline() {
  const Instant now = Clock::now();
  if (timeout_ ? now - started_ <= *timeout_ : now - last_progress_ <= patience_) {
    return;
  }
  if (waits_for_group_) {
    abort(Outcome::Abandoned, return_code::timed_out, "ran out of time while it waited for its group", "");
  } else if (timeout_) {
    abort(Outcome::TimedOut, return_code::timed_out,
          fmt::format("did not finish within its timeout of {} s", timeout_->count()),
          "If healthy nodes need this long too, raise the timeout.");
  } else {
    abort(Outcome::TimedOut, return_code::timed_out,
          fmt::format("hung: no progress for {} s", patience_.count()), look_at_the_log);
  }
}

void RunningTask::resume(const Gathered& gathered) {
  waits_for_group_ = false;
  last_progress_ = Clock::now();
  worker_->send(gathered);
}

void RunningTask::cancel(const Cancel& cancel) {
  abort(cancel.outcome, cancel.return_code, cancel.reason, "");
}

void RunningTask::abort(Outcome outcome, int code, std::string text, std::string advice) {
  conclude(result_, outcome, code, std::move(text), std::move(advice));
  finish();
}

void RunningTask::finish() {
  log(worker_->drain_output());
  if (!passed() && !last_line_.empty() && !result_.problems.empty()) {
    result_.problems.back().text += fmt::format(" (last output: {})", last_line_);
  }
  for (Problem& problem : result_.problems) {
    problem.text = worker_->secrets().masked(std::move(problem.text));
  }
  result_.ended = unix_time();
  finished_ = true;
  outbox_.emplace_back(result_);
}

}  // namespace sb
