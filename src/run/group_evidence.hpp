#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/messages.hpp"
#include "run/schedule.hpp"

namespace sb {

/// What the trials of one step show of hosts and groups. A trial is bad if it failed, or if it was slow
/// beside the other groups of its size. Trials that were spoiled or not run show nothing.
class GroupEvidence {
 public:
  /// All trials of one set of hosts.
  struct Tally {
    int good = 0;
    std::vector<const Trial*> bad;
  };

  struct HostTally {
    int good = 0;
    /// Its bad pairs.
    std::vector<const Trial*> bad_pairs;
  };

  /// `first_is_slow` is for a group that has no other to be compared with, and that the diagnosis found slow.
  GroupEvidence(std::span<const Trial> trials, Better better, bool first_is_slow);

  bool is_bad(const Trial& trial) const { return bad_.contains(&trial); }
  /// In the order of the trials.
  const std::set<const Trial*>& bad_trials() const { return bad_; }
  /// Null if these hosts, in any order, were never measured together.
  const Tally* tally_of(HostGroup hosts) const;
  const HostTally& tally_of(int host) const;
  bool is_known_good(int host) const { return tally_of(host).good > 0; }
  /// What healthy groups of the trial's size reach.
  std::optional<double> expected_of(const Trial& trial) const;

 private:
  struct Standard {
    double expected = 0;
    /// The least share of it that passes.
    double floor = 0;
  };

  /// A figure as a speed, so that more is better; and the way back.
  double as_speed(double figure) const { return better_ == Better::Higher ? figure : 1 / figure; }
  void set_standards(std::span<const Trial> trials);

  Better better_;
  std::map<std::size_t, Standard> standards_;
  std::set<const Trial*> bad_;
  std::map<HostGroup, Tally> groups_;
  std::map<int, HostTally> hosts_;
};

}  // namespace sb
