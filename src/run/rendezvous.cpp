#include "run/rendezvous.hpp"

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

std::set<std::pair<int, TaskId>> Rendezvous::absentees() const {
  std::set<std::pair<int, TaskId>> absent;
  for (const auto& [member, group_rank] : group_rank_of_) {
    if (!waiting_.empty() && !waiting_.contains(group_rank)) {
      absent.insert(member);
    }
  }
  return absent;
}

std::string Rendezvous::names_of(const std::set<std::pair<int, TaskId>>& ranks) const {
  std::vector<std::string> names;
  names.reserve(ranks.size());
  for (const auto& rank : ranks) {
    names.push_back(members_[group_rank_of_.at(rank)].name);
  }
  return some_of(names);
}

}  // namespace sb
