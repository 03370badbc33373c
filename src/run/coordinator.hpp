#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/messages.hpp"
#include "run/rendezvous.hpp"
#include "run/schedule.hpp"

namespace sb {

/// Takes the hosts through the plan. Each goes at its own pace, and only steps across hosts wait for all.
/// It does no I/O and reads no clock, so tests drive it with simulated hosts.
///
/// Every planned task of every host ends in exactly one recorded Result.
class Coordinator {
 public:
  using Sink = std::function<void(const Envelope&)>;

  /// `send` takes messages for hosts. `record` takes each Hello, Started, Output, Result and Lost.
  Coordinator(const Plan& plan, Sink send, Sink record);

  void start();
  void receive(const Envelope& envelope, Instant now);
  /// Call it a few times a second.
  void tick(Instant now);
  /// Ends the running tasks and starts no more.
  void interrupt(Instant now);
  bool finished() const { return active_hosts_ == 0; }

 private:
  struct Group {
    Rendezvous rendezvous;
    bool failed = false;
  };

  struct Host {
    std::optional<Hardware> hardware;
    /// The step that it runs or waits at.
    int step = 0;
    std::set<TaskId> open_tasks;
    std::shared_ptr<Group> group;
    bool done = false;
  };

  struct PendingCancel {
    Instant when;
    std::shared_ptr<Group> group;
    Cancel cancel;
  };

  void on_hello(int host, const Hello& hello);
  void on_result(int host, Result result, Instant now);
  void on_lost(int host, const Lost& lost, Instant now);

  void advance();
  void begin_step(int host);
  void begin_joint_step();
  void begin_round();
  void end_assignment(int host);
  void assign(const HostGroup& hosts, int round, std::optional<int> pattern_group);
  void record_result(int host, Result result);
  void record_for_each_rank(int host, Result result);
  void write_off(int host, Outcome outcome, int code);

  const Plan& plan_;
  Sink send_;
  Sink record_;
  std::vector<Host> hosts_;
  std::size_t active_hosts_;
  /// Hosts that are due to begin their step.
  std::deque<int> ready_;
  std::deque<PendingCancel> pending_cancels_;
  std::optional<Instant> interrupted_at_;

  // The step across hosts; at most one is under way.
  std::set<int> at_joint_step_;
  std::vector<Round> rounds_;
  int next_round_ = 0;
  int busy_in_round_ = 0;
};

}  // namespace sb
