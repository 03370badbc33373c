#include "node/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "benchmarks/catalogue.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "os/environment.hpp"
#include "run/fabric.hpp"

namespace sb {
namespace {

/// Without persistence mode, a driver takes seconds for each GPU that it wakes.
constexpr Seconds probe_time_limit{90};

Hello failed_probe(Severity severity, std::string text) {
  return {std::string(version()), {.hostname = os::hostname(), .problems = {{severity, std::move(text)}}}};
}

}  // namespace

Supervisor::~Supervisor() {
  // All are told to stop before any is waited for.
  for (RunningTask& task : running_) {
    pool_.discard(task.release_worker());
  }
}

void Supervisor::handle(const Message& message) {
  std::visit(Overloaded{
                 [&](const Probe& probe) {
                   prober_ = pool_.take({});
                   prober_->send(probe);
                   probe_deadline_ = Clock::now() + probe_time_limit;
                 },
                 [&](const Assignment& assignment) { assign(assignment); },
                 [&](const Gathered& gathered) {
                   if (const auto task = std::ranges::find(running_, gathered.task, &RunningTask::id);
                       task != running_.end()) {
                     task->resume(gathered);
                   }
                 },
                 [&](const Cancel& request) { cancel(request); },
                 [](const auto& /*not_for_a_host*/) {},
             },
             message);
  advance();
}

void Supervisor::assign(const Assignment& assignment) {
  std::vector<WorkerSpec> needed;
  for (const Task& task : assignment.tasks) {
    try {
      Launch launch = resolve_launch(task, pool_.inherited());
      const bool in_group = task.step.grouping != Grouping::None;
      needed.push_back({benchmark_named(task.step.benchmark).worker, std::move(launch.settings),
                        std::move(launch.wrapper),
                        in_group ? std::optional(task.position.local_rank) : std::nullopt});
      waiting_.push_back({{task, std::move(launch.binding), std::move(launch.variables)}, needed.back()});
    } catch (const InputError& error) {
      outbox_.emplace_back(without_measurement(task.id, Outcome::NotRun, return_code::bad_argument,
                                               fmt::format("could not run: {}", error.what())));
    }
  }
  pool_.keep_only(needed);
}

void Supervisor::cancel(const Cancel& cancel) {
  for (RunningTask& task : running_) {
    task.advance();
    if (!task.finished()) {
      task.cancel(cancel);
    }
  }
  for (const Waiting& task : std::exchange(waiting_, {})) {
    outbox_.emplace_back(
        without_measurement(task.job.task.id, cancel.outcome, cancel.return_code, cancel.reason));
  }
}

std::vector<Message> Supervisor::poll(Seconds timeout, std::vector<pollfd> other_interests) {
  if (outbox_.empty()) {
    wait(timeout, std::move(other_interests));
  }
  advance();
  return std::exchange(outbox_, {});
}

void Supervisor::wait(Seconds timeout, std::vector<pollfd> interests) {
  // A process's exit makes no descriptor ready, so one that is about to exit is looked for often.
  bool exit_expected = !waiting_.empty() && !pool_.settled();
  if (prober_) {
    prober_->add_interests(interests);
  }
  for (RunningTask& task : running_) {
    task.worker().add_interests(interests);
    exit_expected = exit_expected || task.worker().is_exiting();
  }
  os::wait_for_any(interests, exit_expected ? std::min(timeout, Seconds(0.001)) : timeout);
}

void Supervisor::advance() {
  if (prober_) {
    advance_probe();
  }
  running_.remove_if([&](RunningTask& task) {
    if (!task.finished()) {
      task.advance();
    }
    if (task.finished() && task.passed()) {
      pool_.give_back(task.release_worker());
    } else if (task.finished()) {
      pool_.discard(task.release_worker());
    }
    return task.finished();
  });
  start_waiting_tasks();
}

void Supervisor::advance_probe() {
  WorkerProcess::News news = prober_->receive();
  if (!news.messages.empty() && std::holds_alternative<Hello>(news.messages.back())) {
    std::get<Hello>(news.messages.back()).adapter_guids = adapter_guids();
    outbox_.push_back(std::move(news.messages.back()));
    pool_.give_back(std::move(prober_));
  } else if (news.exit) {
    outbox_.emplace_back(failed_probe(prober_->has_spoken() ? Severity::Fault : Severity::Unverified,
                                      fmt::format("its hardware could not be read: the worker {}. {}",
                                                  describe(*news.exit), join(news.output, " "))));
    pool_.discard(std::move(prober_));
  } else if (Clock::now() > probe_deadline_) {
    outbox_.emplace_back(failed_probe(
        Severity::Fault, fmt::format("reading its hardware hung for {} s, as with a stuck GPU driver",
                                     probe_time_limit.count())));
    pool_.discard(std::move(prober_));
  }
}

void Supervisor::start_waiting_tasks() {
  while (pool_.settled() && !waiting_.empty() &&
         (running_.empty() || waiting_.front().job.task.step.parallel)) {
    const Waiting& next = waiting_.front();
    try {
      running_.emplace_back(next.job, pool_.take(next.spec), outbox_);
    } catch (const std::system_error& error) {
      outbox_.emplace_back(without_measurement(next.job.task.id, Outcome::NotRun, return_code::not_available,
                                               fmt::format("could not run: {}", error.what())));
    }
    waiting_.pop_front();
  }
}

}  // namespace sb
