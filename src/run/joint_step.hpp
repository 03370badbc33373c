#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "run/culprit_search.hpp"

namespace sb {

/// Chooses the rounds of one step across hosts: those of its pattern, then those that search for culprits,
/// and last, new groups for the hosts whose own were spoiled by another host.
class JointStep {
 public:
  struct NextRound {
    int number = 0;
    Purpose purpose = Purpose::Planned;
    /// A group that is not to run is empty, so that the others keep their numbers.
    Round groups;
  };

  /// `earlier` are the trials that were finished before the run was resumed.
  JointStep(const Plan& plan, int step, std::set<int> hosts, std::vector<Round> planned,
            std::vector<Trial> earlier);

  int step() const { return step_; }
  std::size_t group_size() const { return group_size_; }
  bool has(int host) const { return hosts_.contains(host); }
  void add(Trial trial);
  /// How long a rank took that passed.
  void note_duration(Seconds duration) { longest_pass_ = std::max(longest_pass_, duration); }
  /// The host is gone.
  void remove(int host) { hosts_.erase(host); }

  /// Whether it has just measured one group of many hosts, which only the diagnosis can call slow.
  bool needs_outside_opinion() const;
  void take_for_slow() { first_is_slow_ = true; }

  /// Unset when the step is over.
  std::optional<NextRound> next_round();
  /// A round that no task has had yet.
  int unused_round() const;
  /// At the end: the culprits, the failures that they excuse, and all that stays in doubt.
  std::vector<Envelope> conclusions(const std::map<int, int>& ranks_by_host) const;
  /// The hosts that took part, are not to blame, and still have no result.
  std::vector<int> unmeasured_hosts() const;

 private:
  GroupEvidence evidence() const;
  Inquiry search(const GroupEvidence& evidence) const;
  std::optional<NextRound> next_planned_round();
  bool may_search_on(const GroupEvidence& evidence) const;
  Round make_up_round(const GroupEvidence& evidence, const Inquiry& inquiry) const;
  std::set<int> blameless_hosts(const Inquiry& inquiry) const;
  std::vector<int> hosts_in_need(const GroupEvidence& evidence, const Inquiry& inquiry) const;

  const Plan& plan_;
  int step_;
  const Descriptor& benchmark_;
  std::set<int> hosts_;
  std::vector<Round> planned_;
  std::size_t group_size_ = 0;
  std::vector<Trial> trials_;
  std::set<HostGroup> done_earlier_;
  /// How many trials each host has spoiled, or could not take part in.
  std::map<int, int> strikes_;
  Seconds longest_pass_{0};
  bool first_is_slow_ = false;
  std::size_t next_planned_ = 0;
  /// Planned rounds and those of the search are numbered apart.
  int next_number_ = 0;
  int first_unused_ = 0;
  int search_rounds_ = 0;
  int make_up_rounds_ = 0;
};

}  // namespace sb
