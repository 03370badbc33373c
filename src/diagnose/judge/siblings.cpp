#include <algorithm>

#include "diagnose/judge/stages.hpp"

namespace sb {
namespace {

/// From this many nodes on, the fleet shows what is normal for each place in the machine.
constexpr int enough_to_know_places = 3;
constexpr std::size_t enough_shortfalls = 600;

/// The figures of a family's parts on one node, each over what is normal for its place.
class Siblings {
 public:
  Siblings(const Judging& judging, std::span<const int> family, std::span<const ColumnVerdict> verdicts)
      : places_known_(std::ranges::all_of(family, [&](int column) {
          return verdicts[column].norm.count >= enough_to_know_places && verdicts[column].norm.typical > 0;
        })) {
    for (const int column : family) {
      columns_.push_back(&judging.fleet.columns[column]);
      scales_.push_back(places_known_ ? 1 / verdicts[column].norm.typical : 1);
    }
  }

  bool places_known() const { return places_known_; }
  double figure(std::size_t member, double scaled) const { return scaled / scales_[member]; }

  /// Good until the next call.
  const std::vector<double>& of(int node) {
    values_.clear();
    for (std::size_t member = 0; member < columns_.size(); ++member) {
      if (const double value = columns_[member]->at(node); value >= 0 && value != garbled) {
        values_.push_back(value * scales_[member]);
      }
    }
    return values_;
  }

 private:
  bool places_known_;
  std::vector<const Column*> columns_;
  std::vector<double> scales_;
  std::vector<double> values_;
};

/// Pooled over nodes, since one node's few parts say little. Unset if no node has two.
std::optional<Scatter> scatter_within_nodes(Siblings& siblings, std::span<const int> nodes,
                                            const Meaning& meaning) {
  std::vector<double> shortfalls = {0};
  for (const int node : sample_of(nodes)) {
    std::vector<double> values = siblings.of(node);
    const double typical = values.empty() ? 0 : typical_of(values, meaning.better);
    if (typical > 0) {
      values.erase(std::ranges::find(values, typical));
      for (const double value : values) {
        shortfalls.push_back(shortfall(value, typical, meaning.better));
      }
    }
    if (shortfalls.size() > enough_shortfalls) {
      break;
    }
  }
  return shortfalls.size() > 1 ? std::optional(scatter_of(std::move(shortfalls), meaning.scatter))
                               : std::nullopt;
}

double siblings_noise(const Judging& judging, std::span<const int> family, int node) {
  std::vector<double> noises;
  for (const int member : family) {
    const Column& column = judging.fleet.columns[member];
    if (const Steadiness* evidence = column.evidence_of(node)) {
      noises.push_back(noise_of(*evidence, column.meaning));
    }
  }
  return noises.empty() ? 0 : typical_of(std::move(noises), Better::Lower);
}

}  // namespace

void judge_siblings(const Judging& judging, std::span<const int> family, std::span<ColumnVerdict> verdicts) {
  const Meaning& meaning = judging.fleet.columns[family.front()].meaning;
  Siblings siblings(judging, family, verdicts);
  const std::optional<Scatter> scatter = scatter_within_nodes(siblings, judging.cohort.nodes, meaning);
  if (!scatter) {
    return;
  }
  const double bar = std::max(judging.tolerance(meaning), scatter->bar(judging.chance));
  for (const int column : family) {
    verdicts[column].bases.push_back(Basis::Siblings);
    verdicts[column].least_bar = std::min(verdicts[column].least_bar, bar);
  }
  const double widest_range = std::exp(bar);
  for (const int node : judging.cohort.nodes) {
    const std::vector<double>& values = siblings.of(node);
    if (values.size() < 2 || std::ranges::max(values) <= std::ranges::min(values) * widest_range) {
      continue;
    }
    const double typical = typical_of(values, meaning.better);
    const double node_bar = std::max(bar, noise_multiple * siblings_noise(judging, family, node));
    std::vector<Deviation> found;
    for (std::size_t member = 0; member < family.size() && typical > 0; ++member) {
      const Column& column = judging.fleet.columns[family[member]];
      const Limit limit(column, Basis::Siblings, siblings.figure(member, typical), node_bar);
      const double value = column.at(node);
      if (const auto deviation = limit.check(node, family[member], value);
          deviation && column.is_measurement(value)) {
        found.push_back(*deviation);
      }
    }
    // Far sockets and indirect links are slower by design, and they are many.
    if (!meaning.depends_on_place || siblings.places_known() || 4 * found.size() <= values.size()) {
      for (const Deviation& deviation : found) {
        verdicts[*deviation.column].deviations.push_back(deviation);
      }
    }
  }
}

}  // namespace sb
