#include <algorithm>

#include "core/statistics.hpp"
#include "diagnose/judge/stages.hpp"

namespace sb {

void judge_stalls(const Judging& judging, std::span<const int> family, std::span<ColumnVerdict> verdicts) {
  constexpr double multiple_of_usual = 4;
  std::vector<double> losses;
  const auto each_evidence = [&](const auto& visit) {
    for (const int member : family) {
      for (const Steadiness& evidence : judging.fleet.columns[member].evidence) {
        if (std::ranges::binary_search(judging.cohort.nodes, evidence.node)) {
          visit(member, evidence);
        }
      }
    }
  };
  each_evidence([&](int /*member*/, const Steadiness& evidence) { losses.push_back(evidence.lost_time); });

  const Column& first = judging.fleet.columns[family.front()];
  const bool is_jittery = first.meaning.is_jittery();
  const Expectation* earlier = judging.baseline != nullptr ? judging.baseline->find(first) : nullptr;
  // Any host has hiccups, so it takes many steady peers to show that one is out of the ordinary.
  const bool has_peers = losses.size() >= (is_jittery ? 8 : 3);
  if (!has_peers && (is_jittery || earlier == nullptr || !earlier->lost_time)) {
    return;
  }
  const double usual = has_peers ? median(std::move(losses)) : *earlier->lost_time;
  const double allowed =
      multiple_of_usual * usual + judging.standards.tolerance / (has_peers && !is_jittery ? 2 : 1);
  each_evidence([&](int member, const Steadiness& evidence) {
    if (evidence.lost_time > allowed) {
      verdicts[member].deviations.push_back({evidence.node, member, Deviation::Kind::Stalls,
                                             has_peers ? Basis::Fleet : Basis::Baseline, usual});
    }
  });
}

}  // namespace sb
