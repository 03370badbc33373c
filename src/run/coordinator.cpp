#include "run/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/version.hpp"
#include "run/placement.hpp"

namespace sb {
namespace {

/// When a rank fails, the others get this long to end by themselves and tell their own story.
constexpr Seconds group_grace{2};
constexpr Seconds interrupt_grace{5};

}  // namespace

Coordinator::Coordinator(const Plan& plan, Sink send, Sink record)
    : plan_(plan),
      send_(std::move(send)),
      record_(std::move(record)),
      hosts_(plan.hosts.size()),
      active_hosts_(plan.hosts.size()) {}

void Coordinator::start() {
  for (int host = 0; host < std::ssize(hosts_); ++host) {
    send_({host, Probe{}});
  }
}

void Coordinator::receive(const Envelope& envelope, Instant now) {
  const int host = envelope.host;
  Host& state = hosts_.at(host);
  if (state.done) {
    return;
  }
  std::visit(Overloaded{
                 [&](const Hello& hello) { on_hello(host, hello); },
                 [&](const Started&) { record_(envelope); },
                 [&](const Output&) { record_(envelope); },
                 [&](const Arrived& arrival) {
                   if (state.group && state.open_tasks.contains(arrival.task)) {
                     std::ranges::for_each(state.group->rendezvous.arrive(host, arrival), send_);
                   }
                 },
                 [&](const Result& result) { on_result(host, result, now); },
                 [&](const Lost& lost) { on_lost(host, lost, now); },
                 [](const auto& /*sign_of_life*/) {},
             },
             envelope.message);
  advance();
}

void Coordinator::tick(Instant now) {
  for (; !pending_cancels_.empty() && pending_cancels_.front().when <= now; pending_cancels_.pop_front()) {
    const auto& [when, group, cancel] = pending_cancels_.front();
    for (const Rendezvous::Member& member : group->rendezvous.members()) {
      const Host& host = hosts_[member.host];
      if (host.group == group && member.task == *host.open_tasks.begin()) {
        send_({member.host, cancel});
      }
    }
  }
  if (interrupted_at_ && now - *interrupted_at_ > interrupt_grace) {
    for (int host = 0; host < std::ssize(hosts_); ++host) {
      receive({host, Lost{"it did not answer the interrupt", false}}, now);
    }
  }
}

void Coordinator::interrupt(Instant now) {
  if (interrupted_at_) {
    return;
  }
  interrupted_at_ = now;
  for (int host = 0; host < std::ssize(hosts_); ++host) {
    if (hosts_[host].open_tasks.empty()) {
      write_off(host, Outcome::Interrupted, return_code::interrupted);
    } else {
      send_({host, Cancel{.reason = "was interrupted"}});
    }
  }
}

void Coordinator::on_hello(int host, const Hello& hello) {
  if (hosts_[host].hardware) {
    return;
  }
  if (hello.version != version()) {
    on_lost(host, {fmt::format("it has sb {}, and this is {}", hello.version, version()), false}, {});
    return;
  }
  hosts_[host].hardware = hello.hardware;
  record_({host, hello});
  ready_.push_back(host);
}

void Coordinator::on_result(int host, Result result, Instant now) {
  Host& state = hosts_[host];
  if (state.open_tasks.erase(result.task) == 0) {
    return;
  }
  if (const std::shared_ptr<Group> group = state.group; group && result.outcome != Outcome::Passed) {
    const bool only_waited =
        result.outcome == Outcome::TimedOut && group->rendezvous.is_waiting(host, result.task);
    if (only_waited) {
      result.problems.pop_back();
      conclude(result, Outcome::Abandoned, return_code::group_failed,
               "ran out of time while it waited for " + group->rendezvous.absentees());
    }
    if (!std::exchange(group->failed, true)) {
      const std::string reason = fmt::format("was stopped after {} rank {} ended as '{}'", plan_.hosts[host],
                                             result.task.rank, to_string(result.outcome));
      pending_cancels_.push_back(
          {now + group_grace, group, {Outcome::Abandoned, return_code::group_failed, reason}});
    }
  }
  record_result(host, std::move(result));
  if (state.open_tasks.empty()) {
    end_assignment(host);
  }
}

void Coordinator::on_lost(int host, const Lost& lost, Instant now) {
  record_({host, lost});
  const bool at_fault = lost.host_to_blame && hosts_[host].hardware;
  const Outcome outcome = at_fault ? Outcome::NodeLost : Outcome::NotRun;
  for (const TaskId& task : std::set(hosts_[host].open_tasks)) {
    on_result(host, {task, outcome, return_code::node_lost}, now);
  }
  write_off(host, Outcome::NotRun, return_code::node_lost);
}

void Coordinator::advance() {
  while (true) {
    if (!ready_.empty()) {
      const int host = ready_.front();
      ready_.pop_front();
      begin_step(host);
    } else if (at_joint_step_.empty() || at_joint_step_.size() < active_hosts_ || busy_in_round_ > 0) {
      return;
    } else if (rounds_.empty()) {
      begin_joint_step();
    } else {
      begin_round();
    }
  }
}

void Coordinator::begin_step(int host) {
  Host& state = hosts_[host];
  if (state.done || state.step == std::ssize(plan_.steps)) {
    write_off(host, Outcome::NotRun, return_code::success);
    return;
  }
  const Step& step = plan_.steps[state.step];
  if (step.grouping == Grouping::AcrossHosts) {
    at_joint_step_.insert(host);
  } else if (const auto refused = refusal(step, *state.hardware)) {
    record_for_each_rank(host, *refused);
    ++state.step;
    ready_.push_back(host);
  } else {
    assign({host}, 0, std::nullopt);
  }
}

void Coordinator::begin_joint_step() {
  const Step& step = plan_.steps[hosts_[*at_joint_step_.begin()].step];
  std::vector<int> able;
  for (const int host : at_joint_step_) {
    if (const auto refused = refusal(step, *hosts_[host].hardware)) {
      record_for_each_rank(host, *refused);
    } else {
      able.push_back(host);
    }
  }
  std::ranges::sort(able, {}, [&](int host) -> const std::string& { return plan_.hosts[host]; });
  rounds_ = schedule(step.pattern.value_or(Pattern{}), able);
  next_round_ = 0;
  if (rounds_.empty()) {
    for (const int host : able) {
      record_for_each_rank(host,
                           without_measurement({}, Outcome::NotRun, return_code::no_hardware,
                                               "could not run: there are too few hosts for its groups"));
    }
    rounds_.emplace_back();
  }
}

void Coordinator::begin_round() {
  if (next_round_ == std::ssize(rounds_)) {
    rounds_.clear();
    for (const int host : std::exchange(at_joint_step_, {})) {
      ++hosts_[host].step;
      ready_.push_back(host);
    }
    return;
  }
  const int round = next_round_++;
  const std::optional<Pattern>& pattern = plan_.steps[hosts_[*at_joint_step_.begin()].step].pattern;
  for (int index = 0; index < std::ssize(rounds_[round]); ++index) {
    const HostGroup& group = rounds_[round][index];
    const auto is_done = [&](int host) { return hosts_[host].done; };
    const auto gone = std::ranges::find_if(group, is_done);
    if (gone == group.end()) {
      busy_in_round_ += static_cast<int>(group.size());
      assign(group, round, pattern && pattern->numbered ? std::optional(index) : std::nullopt);
      continue;
    }
    for (const int host : group) {
      if (!is_done(host)) {
        record_for_each_rank(
            host,
            without_measurement({.round = round}, Outcome::Abandoned, return_code::group_failed,
                                fmt::format("could not run with {}, which is gone", plan_.hosts[*gone])));
      }
    }
  }
}

void Coordinator::assign(const HostGroup& hosts, int round, std::optional<int> pattern_group) {
  const int step = hosts_[hosts.front()].step;
  std::vector<Site> sites;
  for (const int host : hosts) {
    sites.push_back({plan_.hosts[host], *hosts_[host].hardware});
  }
  std::vector<std::vector<Task>> tasks = place(plan_.steps[step], {step, round}, sites, pattern_group);

  std::vector<Rendezvous::Member> members;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    for (const Task& task : tasks[i]) {
      hosts_[hosts[i]].open_tasks.insert(task.id);
      members.push_back({hosts[i], task.id, fmt::format("{} rank {}", sites[i].host, task.id.rank)});
    }
  }
  const bool together = plan_.steps[step].grouping != Grouping::None;
  const auto group = together ? std::make_shared<Group>(Group{Rendezvous(std::move(members))}) : nullptr;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    hosts_[hosts[i]].group = group;
    send_({hosts[i], Assignment{std::move(tasks[i])}});
  }
}

void Coordinator::end_assignment(int host) {
  Host& state = hosts_[host];
  state.group.reset();
  if (at_joint_step_.contains(host)) {
    --busy_in_round_;
  } else {
    ++state.step;
    ready_.push_back(host);
  }
  if (interrupted_at_) {
    write_off(host, Outcome::Interrupted, return_code::interrupted);
  }
}

void Coordinator::record_result(int host, Result result) {
  if (plan_.steps[result.task.step].optional && result.outcome == Outcome::NotRun &&
      result.return_code == return_code::no_hardware) {
    leave_out(result);
  }
  record_({host, std::move(result)});
}

void Coordinator::record_for_each_rank(int host, Result result) {
  const Host& state = hosts_[host];
  const Step& step = plan_.steps[state.step];
  result.task.step = state.step;
  for (int rank = 0; rank < rank_count(step, state.hardware.value_or(Hardware{})); ++rank) {
    result.task.rank = step.first_rank + rank;
    record_result(host, result);
  }
}

void Coordinator::write_off(int host, Outcome outcome, int code) {
  Host& state = hosts_[host];
  if (std::exchange(state.done, true)) {
    return;
  }
  --active_hosts_;
  // A joint step that has begun is accounted for round by round; what is left of it goes under the next
  // round.
  const bool in_rounds = at_joint_step_.erase(host) > 0 && !rounds_.empty();
  if (in_rounds) {
    if (next_round_ < std::ssize(rounds_)) {
      record_for_each_rank(host, {{.round = next_round_}, outcome, code});
    }
    ++state.step;
  }
  for (; state.step < std::ssize(plan_.steps); ++state.step) {
    record_for_each_rank(host, {{}, outcome, code});
  }
}

}  // namespace sb
