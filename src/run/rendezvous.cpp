#include "run/rendezvous.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace sb {

Rendezvous::Rendezvous(std::vector<Member> members) : members_(std::move(members)) {
  for (const Member& member : members_) {
    group_rank_of_.emplace(std::pair(member.host, member.task), static_cast<int>(group_rank_of_.size()));
  }
}

std::vector<Envelope> Rendezvous::arrive(int host, const Arrived& arrival) {
  const int group_rank = group_rank_of_.at({host, arrival.task});
  waiting_.insert(group_rank);
  if (!arrival.payload.empty()) {
    payloads_[group_rank] = arrival.payload;
  }
  std::vector<Envelope> answers;
  if (waiting_.size() == members_.size()) {
    for (const Member& member : members_) {
      answers.push_back({member.host, Gathered{member.task, payloads_}});
    }
    waiting_.clear();
    payloads_.clear();
  }
  return answers;
}

bool Rendezvous::is_waiting(int host, const TaskId& task) const {
  return waiting_.contains(group_rank_of_.at({host, task}));
}

std::string Rendezvous::absentees() const {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (int rank = 0; rank < std::ssize(members_) && names.size() < most_named; ++rank) {
    if (!waiting_.contains(rank)) {
      names.push_back(members_[rank].name);
    }
  }
  const std::size_t unnamed = members_.size() - waiting_.size() - names.size();
  return join(names, ", ") + (unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
}

}  // namespace sb
