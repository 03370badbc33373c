#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "run/joint_step.hpp"
#include "run/ledger.hpp"
#include "run/placement.hpp"
#include "run/team.hpp"

namespace sb {

/// What the diagnosis makes of the results so far.
struct Review {
  /// Beyond doubt, or after a second measurement.
  std::set<int> faulty_hosts;
  /// Each a host and a step whose figure is worth measuring again.
  std::set<std::pair<int, int>> borderline;
  std::set<int> slow_joint_steps;
};

/// What a run has beside its plan.
struct Guidance {
  /// Asked whenever all hosts have come to a step across hosts, or to the end. May be empty.
  std::function<Review()> review;
  Fabrics fabrics;
  /// By which the hosts reach one another. If it is empty, their names serve.
  std::vector<std::string> addresses;
  /// When the budget's time is up.
  std::optional<Instant> deadline;
  /// What an earlier front end finished: see resume.hpp.
  std::vector<Envelope> finished;
};

/// Takes the hosts through the plan. Each goes at its own pace, and only steps across hosts wait for all.
/// It does no I/O and reads no clock, so tests drive it with simulated hosts.
///
/// Every host ends with a recorded Result for every step, and no task has two.
class Coordinator {
 public:
  using Sink = Ledger::Sink;

  /// `send` takes messages for hosts, and `record` those for the journal and the logs.
  Coordinator(const Plan& plan, Sink send, Sink record, Guidance guidance = {});

  void start();
  void receive(const Envelope& envelope, Instant now);
  /// Call it a few times a second.
  void tick(Instant now);
  /// Ends the running tasks and starts no more.
  void interrupt(Instant now);
  bool finished() const { return active_hosts_ == 0; }

 private:
  struct Host {
    std::optional<Hello> hello;
    /// The step that it runs or waits at.
    int step = 0;
    std::set<TaskId> open_tasks;
    std::shared_ptr<Team> team;
    std::deque<int> steps_to_repeat;
    std::set<int> repeated_steps;
    /// It has been asked for the readings at the end of the run.
    bool last_probe_sent = false;
    bool done = false;
  };

  struct PendingCancel {
    Instant when;
    std::shared_ptr<Team> team;
    Cancel cancel;
  };

  void on_hello(int host, const Hello& hello);
  void on_last_hello(int host, const Hello& hello);
  void on_result(int host, Result result);
  void on_outage(const Envelope& news, std::span<const Host> hosts);
  void on_lost(int host, const Lost& lost);
  void on_team_finished(const Team& team);
  void stop(const std::string& reason, Seconds grace);

  void advance();
  void begin_step(int host);
  void pass_barrier();
  bool begin_repeats(const Review& review);
  void begin_joint_step(int step, const Review& review);
  void end_run();
  void begin_round();
  void end_joint_step(int step);
  void assign(const HostGroup& hosts, TaskId id, int group = 0);
  void end_assignment(int host);

  Site site_of(int host) const;
  /// The result of a step that is not to start on the host.
  std::optional<Result> reason_to_skip(int host) const;
  void record_for_each_rank(int host, Result result);
  void write_off(int host, const Result& result);

  const Plan& plan_;
  Sink send_;
  Ledger ledger_;
  Guidance guidance_;
  std::vector<Host> hosts_;
  std::size_t active_hosts_;
  Instant now_;
  /// Hosts that are due to begin their step.
  std::deque<int> ready_;
  std::deque<PendingCancel> pending_cancels_;
  /// Set once the run is being stopped: by when hosts must have answered, and the result of what is left.
  std::optional<Instant> stop_by_;
  std::optional<Result> stopped_;

  /// The hosts at the next step across hosts, or at the end, and how many of them have work there.
  std::set<int> at_barrier_;
  int busy_at_barrier_ = 0;
  std::optional<JointStep> joint_step_;
};

}  // namespace sb
