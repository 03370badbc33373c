#include "benchmarks/network/traffic/slow_parts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/statistics.hpp"

namespace sb::network {
namespace {

constexpr std::size_t fewest_to_compare = 4;
constexpr int most_suspects = 32;

/// By rank, one transfer with each of its partners.
using Partners = std::map<int, std::map<int, Speed>>;

Partners partners_in(std::span<const Speed> speeds) {
  Partners partners;
  for (const Speed& speed : speeds) {
    partners[speed.server].emplace(speed.client, speed);
    partners[speed.client].emplace(speed.server, speed);
  }
  return partners;
}

/// Of the ranks that are slow with three quarters of their partners and at least two, the one with the most.
std::optional<int> likeliest_rank(const Partners& slow, const Partners& all, const std::set<int>& examined) {
  std::optional<int> likeliest;
  std::size_t most = 1;
  for (const auto& [rank, partners] : slow) {
    if (!examined.contains(rank) && partners.size() > most &&
        4 * partners.size() >= 3 * all.at(rank).size()) {
      likeliest = rank;
      most = partners.size();
    }
  }
  return likeliest;
}

}  // namespace

std::vector<SlowPart> find_slow_parts(
    std::span<const Speed> speeds, double share,
    const std::function<std::optional<double>(const Speed&)>& measure_alone) {
  if (speeds.size() < fewest_to_compare) {
    return {};
  }
  // In a small group one bad host spoils half the transfers, and so the median.
  std::vector<double> rates(speeds.size());
  std::ranges::transform(speeds, rates.begin(), &Speed::bytes_per_second);
  const double usual = quantile(rates, 0.75);
  std::vector<Speed> slow;
  std::ranges::copy_if(speeds, std::back_inserter(slow),
                       [&](const Speed& speed) { return speed.bytes_per_second < share * usual; });
  std::ranges::sort(slow, {}, &Speed::bytes_per_second);

  const auto confirm = [&](Speed first, Speed second) -> std::optional<Speed> {
    for (Speed* speed : {&first, &second}) {
      speed->bytes_per_second = measure_alone(*speed).value_or(usual);
      if (speed->bytes_per_second >= share * usual) {
        return std::nullopt;
      }
    }
    return first.bytes_per_second > second.bytes_per_second ? first : second;
  };

  const Partners all = partners_in(speeds);
  std::vector<SlowPart> parts;
  std::set<int> examined;
  for (int suspects = 0; suspects < most_suspects && !slow.empty(); ++suspects) {
    const Partners slow_partners = partners_in(slow);
    if (const std::optional<int> rank = likeliest_rank(slow_partners, all, examined)) {
      const std::map<int, Speed>& transfers = slow_partners.at(*rank);
      examined.insert(*rank);
      if (const auto proof = confirm(transfers.begin()->second, transfers.rbegin()->second)) {
        parts.push_back({rank, *proof, usual});
        std::erase_if(slow, [&](const Speed& speed) { return speed.server == rank || speed.client == rank; });
      }
      continue;
    }
    if (const auto proof = confirm(slow.front(), slow.front())) {
      parts.push_back({std::nullopt, *proof, usual});
    }
    slow.erase(slow.begin());
  }
  return parts;
}

}  // namespace sb::network
