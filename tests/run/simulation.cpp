#include "tests/run/simulation.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/version.hpp"

namespace sb::test {

Step step_of(Grouping grouping, std::optional<Pattern> pattern, const std::string& benchmark) {
  return {.entry = benchmark,
          .name = benchmark,
          .benchmark = benchmark,
          .grouping = grouping,
          .pattern = std::move(pattern)};
}

Plan plan_of(int hosts, std::vector<Step> steps) {
  Plan plan{.steps = std::move(steps)};
  for (int host = 0; host < hosts; ++host) {
    plan.hosts.push_back("node" + std::to_string(host));
  }
  return plan;
}

Result Network::result_of(const Task& task, const HostGroup& group) const {
  const std::set<int> members(group.begin(), group.end());
  double bandwidth = healthy;
  for (const auto& [hosts, limit] : faults) {
    bandwidth = std::ranges::includes(members, hosts) ? std::min(bandwidth, limit) : bandwidth;
  }
  if (bandwidth == 0) {
    return without_measurement(task.id, Outcome::Failed, return_code::failed, "lost its connection");
  }
  Result result{task.id};
  if (task.position.group_rank == 0) {
    result.readings = {{.metric = "slowest_8_bw", .value = bandwidth}};
  }
  return result;
}

Simulation::Simulation(Plan run_plan, Guidance guidance)
    : plan(std::move(run_plan)), tasks(plan.hosts.size()), nodes(plan.hosts.size()) {
  for (const Envelope& envelope : guidance.finished) {
    record(envelope);
  }
  coordinator.emplace(
      plan, [this](const Envelope& envelope) { deliver(envelope); },
      [this](const Envelope& envelope) { record(envelope); }, std::move(guidance));
  coordinator->start();
  for (const Envelope& probe : std::exchange(sent, {})) {
    say(probe.host, Hello{std::string(version()), {.gpus = {Gpu{}}}});
  }
}

void Simulation::deliver(const Envelope& envelope) {
  const auto* assignment = std::get_if<Assignment>(&envelope.message);
  if (assignment == nullptr) {
    sent.push_back(envelope);
    return;
  }
  if (!std::exchange(tasks[envelope.host], assignment->tasks).empty()) {
    throw std::logic_error("a busy host was given more work");
  }
  assignments.push_back(envelope);
  const Task& first = assignment->tasks.front();
  groups_[{{first.id.step, first.id.round, 0, first.id.purpose}, first.position.first_host}].push_back(
      envelope.host);
}

void Simulation::record(const Envelope& envelope) {
  const auto* result = std::get_if<Result>(&envelope.message);
  if (result != nullptr && !recorded_.emplace(envelope.host, result->task).second) {
    throw std::logic_error("a task was recorded twice");
  }
  journal.push_back(envelope);
  add_to_record(nodes[envelope.host], envelope.message);
}

void Simulation::say(int host, Message message) {
  coordinator->receive({host, std::move(message)}, now);
}

void Simulation::finish(int host, Outcome outcome, int code) {
  finish(host, [&](int /*host*/, const Task& task, const HostGroup& /*group*/) {
    return outcome == Outcome::Passed ? Result{task.id}
                                      : without_measurement(task.id, outcome, code, "went wrong");
  });
}

void Simulation::finish(int host, const Behaviour& behaviour) {
  for (const Task& task : std::exchange(tasks[host], {})) {
    const TaskId& id = task.id;
    say(host,
        behaviour(host, task, groups_.at({{id.step, id.round, 0, id.purpose}, task.position.first_host})));
  }
}

void Simulation::play(const Behaviour& behaviour, int most_assignments) {
  for (std::size_t host = 0, idle = 0; !coordinator->finished() && most_assignments > 0;
       host = (host + 1) % tasks.size()) {
    idle = tasks[host].empty() ? idle + 1 : 0;
    if (idle > tasks.size()) {
      throw std::logic_error("the run is stuck");
    }
    most_assignments -= tasks[host].empty() ? 0 : 1;
    finish(static_cast<int>(host), behaviour);
  }
}

void Simulation::play(const Network& network) {
  play(
      [&](int /*host*/, const Task& task, const HostGroup& group) { return network.result_of(task, group); });
}

void Simulation::wait(Seconds time) {
  coordinator->tick(now += time);
}

std::vector<Problem> Simulation::all_problems(int host) const {
  std::vector<Problem> problems = nodes[host].problems;
  for (const Result& result : nodes[host].results) {
    problems.insert(problems.end(), result.problems.begin(), result.problems.end());
  }
  return problems;
}

std::set<int> Simulation::hosts_with(Severity severity) const {
  std::set<int> hosts;
  for (int host = 0; host < std::ssize(nodes); ++host) {
    if (std::ranges::count(all_problems(host), severity, &Problem::severity) > 0) {
      hosts.insert(host);
    }
  }
  return hosts;
}

std::string Simulation::problems_of(int host) const {
  std::string text;
  for (const Problem& problem : all_problems(host)) {
    text += problem.part + ": " + problem.text + '\n';
  }
  return text;
}

bool Simulation::has_passed(int host, int step) const {
  return std::ranges::any_of(nodes[host].results, [&](const Result& result) {
    return result.task.step == step && result.outcome == Outcome::Passed;
  });
}

}  // namespace sb::test
