#include "run/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "run/names.hpp"

namespace sb {
namespace {

/// When a rank fails, the others get this long to end by themselves and tell their own story.
constexpr Seconds group_grace{2};
constexpr Seconds interrupt_grace{5};
constexpr Seconds budget_grace{0.5};

Result left_out(std::string reason) {
  return without_measurement({}, Outcome::LeftOut, return_code::success,
                             "was left out: " + std::move(reason));
}

}  // namespace

Coordinator::Coordinator(const Plan& plan, Sink send, Sink record, Guidance guidance)
    : plan_(plan),
      send_(std::move(send)),
      ledger_(plan, std::move(record), std::exchange(guidance.finished, {})),
      guidance_(std::move(guidance)),
      hosts_(plan.hosts.size()),
      active_hosts_(plan.hosts.size()) {}

void Coordinator::start() {
  for (int host = 0; host < std::ssize(hosts_); ++host) {
    if (ledger_.had_lost(host)) {
      write_off(host, {{}, Outcome::NotRun, return_code::node_lost});
    } else {
      send_({host, Probe{}});
    }
  }
}

void Coordinator::receive(const Envelope& envelope, Instant now) {
  now_ = now;
  const int host = envelope.host;
  Host& state = hosts_.at(host);
  if (state.done && !std::holds_alternative<Notice>(envelope.message)) {
    return;
  }
  std::visit(Overloaded{
                 [&](const Hello& hello) { on_hello(host, hello); },
                 [&](const Arrived& arrival) {
                   if (state.team && state.open_tasks.contains(arrival.task)) {
                     std::ranges::for_each(state.team->rendezvous().arrive(host, arrival), send_);
                   }
                 },
                 [&](const Result& result) { on_result(host, result); },
                 [&](const Lost& lost) { on_lost(host, lost); },
                 // These are the cluster's word of a lost connection: to this host, or to many.
                 [&](const Problem&) { on_outage(envelope, {&state, 1}); },
                 [&](const Notice&) { on_outage(envelope, hosts_); },
                 [](const Heartbeat&) {},
                 [&](const auto& /*only_for_the_record*/) { ledger_.record(envelope); },
             },
             envelope.message);
  advance();
}

void Coordinator::tick(Instant now) {
  now_ = now;
  for (; !pending_cancels_.empty() && pending_cancels_.front().when <= now; pending_cancels_.pop_front()) {
    const auto& [when, team, cancel] = pending_cancels_.front();
    team->note_cancel(cancel);
    for (const Rendezvous::Member& member : team->rendezvous().members()) {
      const Host& host = hosts_[member.host];
      if (host.team == team && member.task == *host.open_tasks.begin()) {
        send_({member.host, cancel});
      }
    }
  }
  if (guidance_.deadline && now >= *guidance_.deadline) {
    stop("was stopped at the end of the budget", budget_grace);
  }
  if (stop_by_ && now > *stop_by_) {
    for (int host = 0; host < std::ssize(hosts_); ++host) {
      receive({host, Lost{"it did not answer when the run was stopped", false}}, now);
    }
  }
}

void Coordinator::interrupt(Instant now) {
  now_ = now;
  stop("was interrupted", interrupt_grace);
}

void Coordinator::stop(const std::string& reason, Seconds grace) {
  if (stop_by_) {
    return;
  }
  stop_by_ = now_ + grace;
  const Cancel cancel{.reason = reason};
  stopped_ = without_measurement({}, cancel.outcome, cancel.return_code, reason);
  for (int host = 0; host < std::ssize(hosts_); ++host) {
    Host& state = hosts_[host];
    if (state.team) {
      state.team->note_cancel(cancel);
    }
    if (!state.open_tasks.empty()) {
      send_({host, cancel});
    } else {
      write_off(host, *stopped_);
    }
  }
}

void Coordinator::on_hello(int host, const Hello& hello) {
  if (hosts_[host].hello) {
    on_last_hello(host, hello);
    return;
  }
  if (hello.version != version()) {
    on_lost(host, {fmt::format("it has sb {}, and this is {}", hello.version, version()), false});
    return;
  }
  hosts_[host].hello = hello;
  ledger_.record({host, hello});
  ready_.push_back(host);
}

void Coordinator::on_last_hello(int host, const Hello& hello) {
  Host& state = hosts_[host];
  if (!state.last_probe_sent) {
    return;
  }
  std::vector<Problem> problems = state.hello->hardware.problems;
  add_new(problems, hello.hardware.problems);
  for (const Problem& problem : std::span(problems).subspan(state.hello->hardware.problems.size())) {
    ledger_.record({host, problem});
  }
  if (!hello.system_info.empty()) {
    ledger_.record({host, SystemInfo{hello.system_info}});
  }
  write_off(host, {});
}

void Coordinator::on_result(int host, Result result) {
  Host& state = hosts_[host];
  if (state.open_tasks.erase(result.task) == 0) {
    return;
  }
  const std::shared_ptr<Team> team = state.team;
  if (team) {
    const bool first_failure = result.outcome != Outcome::Passed && !team->has_failed();
    team->settle(host, result);
    if (first_failure) {
      const std::string reason = fmt::format("was stopped after {} rank {} ended as '{}'", plan_.hosts[host],
                                             result.task.rank, to_string(result.outcome));
      pending_cancels_.push_back(
          {now_ + group_grace, team, {Outcome::Abandoned, return_code::group_failed, reason}});
    }
  }
  const bool is_joint = plan_.steps[result.task.step].grouping == Grouping::AcrossHosts;
  if (is_joint && result.outcome == Outcome::Passed) {
    joint_step_->note_duration(Seconds(result.ended - result.started));
  }
  ledger_.record_result(host, std::move(result));
  if (is_joint && team->finished()) {
    on_team_finished(*team);
  }
  if (state.open_tasks.empty()) {
    end_assignment(host);
  }
}

void Coordinator::on_team_finished(const Team& team) {
  const std::optional<Trial> trial = team.trial();
  if (!trial) {
    return;
  }
  const std::vector<std::string> blamed = names_of(plan_, trial->blamed);
  const std::string reason = blamed.empty() ? "could not finish while its group was out of touch"
                                            : "could not finish in a group with " + some_of(blamed);
  for (const auto& [host, task] : team.victims(*trial)) {
    ledger_.record({host, Excused{task, reason}});
  }
  ledger_.record({trial->hosts.front(), *trial});
  joint_step_->add(*trial);
}

void Coordinator::on_outage(const Envelope& news, std::span<const Host> hosts) {
  ledger_.record(news);
  for (const Host& host : hosts) {
    if (host.team) {
      host.team->note_outage();
    }
  }
}

void Coordinator::on_lost(int host, const Lost& lost) {
  Host& state = hosts_[host];
  ledger_.record({host, lost});
  if (state.team) {
    state.team->note_loss(host);
  }
  const Outcome outcome = lost.host_to_blame && state.hello ? Outcome::NodeLost : Outcome::NotRun;
  state.steps_to_repeat.clear();
  for (const TaskId& task : std::set(state.open_tasks)) {
    on_result(host, {task, outcome, return_code::node_lost});
  }
  write_off(host, {{}, Outcome::NotRun, return_code::node_lost});
}

void Coordinator::advance() {
  while (!stop_by_) {
    if (!ready_.empty()) {
      const int host = ready_.front();
      ready_.pop_front();
      begin_step(host);
    } else if (at_barrier_.empty() || at_barrier_.size() < active_hosts_ || busy_at_barrier_ > 0) {
      return;
    } else if (joint_step_) {
      begin_round();
    } else {
      pass_barrier();
    }
  }
}

void Coordinator::begin_step(int host) {
  Host& state = hosts_[host];
  if (state.done) {
    return;
  }
  if (state.step == std::ssize(plan_.steps) || plan_.steps[state.step].grouping == Grouping::AcrossHosts) {
    at_barrier_.insert(host);
    return;
  }
  if (const auto skipped = reason_to_skip(host)) {
    record_for_each_rank(host, *skipped);
  } else {
    assign({host}, {state.step});
  }
  if (state.open_tasks.empty()) {
    end_assignment(host);
  }
}

void Coordinator::pass_barrier() {
  const Review review = guidance_.review ? guidance_.review() : Review{};
  if (begin_repeats(review)) {
    return;
  }
  if (const int step = hosts_[*at_barrier_.begin()].step; step < std::ssize(plan_.steps)) {
    begin_joint_step(step, review);
    return;
  }
  end_run();
}

void Coordinator::end_run() {
  for (const int host : std::exchange(at_barrier_, {})) {
    const Health& health = hosts_[host].hello->hardware.health;
    if (health.gpus.empty() && health.ports.empty() && !plan_.wants_system_info) {
      write_off(host, {});
    } else {
      hosts_[host].last_probe_sent = true;
      send_({host, Probe{health, plan_.wants_system_info}});
    }
  }
}

bool Coordinator::begin_repeats(const Review& review) {
  for (const auto& [host, step] : review.borderline) {
    const bool in_time =
        !guidance_.deadline || now_ + Seconds(plan_.steps[step].needed_seconds) < guidance_.deadline;
    if (at_barrier_.contains(host) && in_time && !ledger_.had_repeated(host, step) &&
        hosts_[host].repeated_steps.insert(step).second) {
      hosts_[host].steps_to_repeat.push_back(step);
    }
  }
  for (const int host : at_barrier_) {
    if (!hosts_[host].steps_to_repeat.empty()) {
      ++busy_at_barrier_;
      end_assignment(host);
    }
  }
  return busy_at_barrier_ > 0;
}

void Coordinator::begin_joint_step(int step, const Review& review) {
  std::vector<Site> able;
  for (const int host : at_barrier_) {
    std::optional<Result> skipped = reason_to_skip(host);
    if (ledger_.had_ended(step)) {
      skipped = without_measurement({}, Outcome::NotRun, return_code::group_failed,
                                    "could not run: the other hosts ran it before this one was reached");
    } else if (plan_.screens_hosts && review.faulty_hosts.contains(host)) {
      skipped = left_out("the node has failed an earlier check");
    }
    if (!skipped) {
      able.push_back(site_of(host));
    } else if (!ledger_.had_begun(host, step)) {
      record_for_each_rank(host, *skipped);
    }
  }
  std::vector<Round> rounds = planned_rounds(plan_.steps[step], able, guidance_.fabrics);
  std::set<int> hosts;
  std::ranges::transform(able, std::inserter(hosts, hosts.end()), &Site::number);
  if (!rounds.empty()) {
    joint_step_.emplace(plan_, step, std::move(hosts), std::move(rounds), ledger_.take_trials(step));
    return;
  }
  for (const int host : hosts) {
    record_for_each_rank(host, without_measurement({}, Outcome::NotRun, return_code::no_hardware,
                                                   "could not run: these hosts form none of its groups"));
  }
  end_joint_step(step);
}

void Coordinator::begin_round() {
  const int step = joint_step_->step();
  if (guidance_.review && joint_step_->needs_outside_opinion() &&
      guidance_.review().slow_joint_steps.contains(step)) {
    joint_step_->take_for_slow();
  }
  if (const auto round = joint_step_->next_round()) {
    for (int index = 0; index < std::ssize(round->groups); ++index) {
      if (const HostGroup& group = round->groups[index]; !group.empty()) {
        busy_at_barrier_ += static_cast<int>(group.size());
        assign(group, {.step = step, .round = round->number, .purpose = round->purpose}, index);
      }
    }
    return;
  }
  std::map<int, int> ranks_by_host;
  for (int host = 0; host < std::ssize(hosts_); ++host) {
    ranks_by_host[host] = rank_count(plan_.steps[step], hosts_[host].hello.value_or(Hello{}).hardware);
  }
  for (const Envelope& conclusion : joint_step_->conclusions(ranks_by_host)) {
    ledger_.record(conclusion);
  }
  for (const int host : joint_step_->unmeasured_hosts()) {
    record_for_each_rank(
        host, without_measurement({.round = joint_step_->unused_round()}, Outcome::Abandoned,
                                  return_code::group_failed,
                                  "could not be measured: no group of working hosts was left for it"));
  }
  end_joint_step(step);
}

void Coordinator::end_joint_step(int step) {
  if (!ledger_.had_ended(step)) {
    ledger_.record({*at_barrier_.begin(), StepEnded{step}});
  }
  joint_step_.reset();
  for (const int host : std::exchange(at_barrier_, {})) {
    ++hosts_[host].step;
    ready_.push_back(host);
  }
}

void Coordinator::assign(const HostGroup& hosts, TaskId id, int group) {
  const Step& step = plan_.steps[id.step];
  std::vector<Site> sites;
  for (const int host : hosts) {
    sites.push_back(site_of(host));
  }
  std::vector<std::vector<Task>> tasks =
      place(step, id, sites, step.pattern && step.pattern->numbered ? std::optional(group) : std::nullopt,
            step.grouping == Grouping::AcrossHosts && hosts.size() < joint_step_->group_size());

  std::vector<Rendezvous::Member> members;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    Host& state = hosts_[hosts[i]];
    if (step.grouping != Grouping::AcrossHosts) {
      const bool begun = id.purpose == Purpose::Planned && ledger_.had_begun(hosts[i], id.step);
      std::erase_if(tasks[i], [&](const Task& task) {
        return begun && (step.grouping == Grouping::WithinHost || ledger_.had_result(hosts[i], task.id));
      });
    }
    for (const Task& task : tasks[i]) {
      state.open_tasks.insert(task.id);
      members.push_back({hosts[i], task.id, fmt::format("{} rank {}", sites[i].host, task.id.rank)});
    }
  }
  if (members.empty()) {
    return;
  }
  const auto team =
      step.grouping == Grouping::None
          ? nullptr
          : std::make_shared<Team>(benchmark_named(step.benchmark),
                                   Trial{id.step, id.round, id.purpose, group, hosts}, std::move(members));
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    hosts_[hosts[i]].team = team;
    send_({hosts[i], Assignment{std::move(tasks[i])}});
  }
}

void Coordinator::end_assignment(int host) {
  Host& state = hosts_[host];
  state.team.reset();
  if (!state.steps_to_repeat.empty() && !stop_by_) {
    const int step = state.steps_to_repeat.front();
    state.steps_to_repeat.pop_front();
    assign({host}, {.step = step, .purpose = Purpose::Repeat});
  } else if (at_barrier_.contains(host)) {
    --busy_at_barrier_;
  } else {
    ++state.step;
    ready_.push_back(host);
  }
  if (stop_by_) {
    write_off(host, *stopped_);
  }
}

Site Coordinator::site_of(int host) const {
  const std::vector<std::string>& addresses = guidance_.addresses.empty() ? plan_.hosts : guidance_.addresses;
  return {host, plan_.hosts[host], addresses[host], *hosts_[host].hello};
}

std::optional<Result> Coordinator::reason_to_skip(int host) const {
  const Step& step = plan_.steps[hosts_[host].step];
  if (auto refused = refusal(step, hosts_[host].hello->hardware)) {
    return refused;
  }
  if (guidance_.deadline && now_ + Seconds(step.needed_seconds) > guidance_.deadline) {
    return left_out("it does not fit into the budget");
  }
  return std::nullopt;
}

void Coordinator::record_for_each_rank(int host, Result result) {
  const Host& state = hosts_[host];
  ledger_.record_for_each_rank(host, state.hello.value_or(Hello{}).hardware, state.step, std::move(result));
}

/// Gives the host this result for all that it has not begun.
void Coordinator::write_off(int host, const Result& result) {
  Host& state = hosts_[host];
  if (std::exchange(state.done, true)) {
    return;
  }
  --active_hosts_;
  if (at_barrier_.erase(host) > 0 && joint_step_) {
    // A joint step that has begun is accounted for round by round; what is left of it goes under a new one.
    if (joint_step_->has(host)) {
      Result rest = result;
      rest.task.round = joint_step_->unused_round();
      record_for_each_rank(host, std::move(rest));
      joint_step_->remove(host);
    }
    ++state.step;
  }
  for (; state.step < std::ssize(plan_.steps); ++state.step) {
    if (!ledger_.had_begun(host, state.step)) {
      record_for_each_rank(host, result);
    }
  }
}

}  // namespace sb
