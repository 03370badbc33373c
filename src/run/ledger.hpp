#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "core/messages.hpp"

namespace sb {

/// Where the coordinator records what happens. It also knows what an earlier front end has recorded, so that
/// a resumed run neither runs nor records that again.
class Ledger {
 public:
  using Sink = std::function<void(const Envelope&)>;

  Ledger(const Plan& plan, Sink sink, std::span<const Envelope> earlier);

  void record(const Envelope& envelope) const { sink_(envelope); }
  void record_result(int host, Result result) const;
  /// For a step that did not start on the host.
  void record_for_each_rank(int host, const Hardware& hardware, int step, Result result) const;

  // These speak only of earlier front ends.
  bool had_result(int host, const TaskId& task) const { return tasks_.contains({host, task}); }
  bool had_begun(int host, int step) const { return steps_.contains({host, step}); }
  bool had_repeated(int host, int step) const { return repeats_.contains({host, step}); }
  bool had_lost(int host) const { return lost_.contains(host); }
  bool had_ended(int joint_step) const { return ended_.contains(joint_step); }
  std::vector<Trial> take_trials(int joint_step) { return std::move(trials_[joint_step]); }

 private:
  const Plan& plan_;
  Sink sink_;
  std::set<std::pair<int, TaskId>> tasks_;
  std::set<std::pair<int, int>> steps_;
  std::set<std::pair<int, int>> repeats_;
  std::set<int> lost_;
  std::set<int> ended_;
  std::map<int, std::vector<Trial>> trials_;
};

}  // namespace sb
