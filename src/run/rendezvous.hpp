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
  bool is_waiting(int host, const TaskId& task) const;
  /// Names the first few of the ranks that the others wait for.
  std::string absentees() const;

 private:
  std::vector<Member> members_;
  std::map<std::pair<int, TaskId>, int> group_rank_of_;
  std::set<int> waiting_;
  std::map<int, std::string> payloads_;
};

}  // namespace sb
