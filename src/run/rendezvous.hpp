#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/messages.hpp"

namespace sb {

/// The ranks of one group, and which of them wait at its current `gather`.
class Rendezvous {
 public:
  struct Member {
    int host = 0;
    TaskId task;
    /// "node-3 rank 2".
    std::string name;
  };

  /// `members` are in the order of their group ranks.
  explicit Rendezvous(std::vector<Member> members);

  const std::vector<Member>& members() const { return members_; }

  /// When the last rank has arrived, gives what to send to each.
  std::vector<Envelope> arrive(int host, const Arrived& arrival);
  /// The ranks, each with its host, that the others wait for; none if nobody waits.
  std::set<std::pair<int, TaskId>> absentees() const;
  /// Names the first few.
  std::string names_of(const std::set<std::pair<int, TaskId>>& ranks) const;

 private:
  std::vector<Member> members_;
  std::map<std::pair<int, TaskId>, int> group_rank_of_;
  std::set<int> waiting_;
  std::map<int, std::string> payloads_;
};

}  // namespace sb
