#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/records.hpp"
#include "run/coordinator.hpp"

namespace sb::test {

Step step_of(Grouping grouping, std::optional<Pattern> pattern = {},
             const std::string& benchmark = "command");
/// Its hosts are node0, node1 and so on.
Plan plan_of(int hosts, std::vector<Step> steps);

/// What is wrong with a simulated network. A group does as well as its worst part.
struct Network {
  static constexpr double healthy = 10;

  /// The bandwidth of groups that hold all of these hosts; at 0, all their ranks fail.
  std::map<std::set<int>, double> faults;

  Result result_of(const Task& task, const HostGroup& group) const;
};

/// The real coordinator, with hosts that do what the test tells them to.
class Simulation {
 public:
  using Behaviour = std::function<Result(int host, const Task& task, const HostGroup& group)>;

  /// The hosts have said hello when it returns.
  explicit Simulation(Plan run_plan, Guidance guidance = {});

  void say(int host, Message message);
  /// Ends the host's current tasks.
  void finish(int host, Outcome outcome = Outcome::Passed, int code = 0);
  void finish(int host, const Behaviour& behaviour);
  /// Until the run is over, or so many hosts' assignments are done.
  void play(const Behaviour& behaviour, int most_assignments = 100'000);
  void play(const Network& network);
  void wait(Seconds time);

  /// The hosts that have a problem of this severity.
  std::set<int> hosts_with(Severity severity) const;
  /// The parts and texts of all the host's problems.
  std::string problems_of(int host) const;
  bool has_passed(int host, int step) const;

  Plan plan;
  std::vector<std::vector<Task>> tasks;
  std::vector<NodeRecord> nodes;
  std::vector<Envelope> journal;
  /// All but the assignments.
  std::vector<Envelope> sent;
  std::vector<Envelope> assignments;
  Instant now;
  std::optional<Coordinator> coordinator;

 private:
  void deliver(const Envelope& envelope);
  void record(const Envelope& envelope);
  std::vector<Problem> all_problems(int host) const;

  std::set<std::pair<int, TaskId>> recorded_;
  /// By the task of its first rank, and its first host.
  std::map<std::pair<TaskId, std::string>, HostGroup> groups_;
};

}  // namespace sb::test
