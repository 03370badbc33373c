#include "run/schedule.hpp"

#include <algorithm>

namespace sb {
namespace {

/// The circle method: the first host stays, and the others rotate past it.
std::vector<Round> pair_wise(std::span<const int> hosts) {
  constexpr int nobody = -1;
  std::vector<int> seats(hosts.begin(), hosts.end());
  if (seats.size() % 2 != 0) {
    seats.push_back(nobody);
  }
  std::vector<Round> rounds(hosts.size() < 2 ? 0 : seats.size() - 1);
  for (Round& round : rounds) {
    for (std::size_t seat = 0; seat < seats.size() / 2; ++seat) {
      const HostGroup pair = {seats[seat], seats[seats.size() - 1 - seat]};
      if (pair[0] != nobody && pair[1] != nobody) {
        round.push_back(pair);
      }
    }
    std::rotate(seats.begin() + 1, seats.begin() + 2, seats.end());
  }
  return rounds;
}

/// Hosts left over get a second round, filled up with their neighbours.
std::vector<Round> k_batch(std::span<const int> hosts, std::ptrdiff_t batch) {
  if (batch > std::ssize(hosts)) {
    return {};
  }
  std::vector<Round> rounds(1);
  auto first = hosts.begin();
  for (; hosts.end() - first >= batch; first += batch) {
    rounds.front().emplace_back(first, first + batch);
  }
  if (first != hosts.end()) {
    rounds.push_back({HostGroup(hosts.end() - batch, hosts.end())});
  }
  return rounds;
}

}  // namespace

std::vector<Round> schedule(const Pattern& pattern, std::span<const int> hosts) {
  if (hosts.empty()) {
    return {};
  }
  if (pattern.type == PatternType::PairWise) {
    return pair_wise(hosts);
  }
  return k_batch(hosts, pattern.type == PatternType::KBatch ? pattern.batch : std::ssize(hosts));
}

}  // namespace sb
