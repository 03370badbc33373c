#include "diagnose/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/statistics.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/parts.hpp"
#include "diagnose/rules/summary.hpp"
#include "diagnose/training/fingerprints.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// Of any false change in a whole comparison.
constexpr double false_change_chance = 0.01;
/// A median strays this much further than a mean does.
constexpr double median_factor = 1.25;

using Pools = std::map<std::string, std::vector<int>>;
/// Positions in the earlier and the later fleet.
using NodePairs = std::vector<std::pair<int, int>>;

/// One part's figure in both runs.
struct Pair {
  int node = 0;
  const Column* column = nullptr;
  double before = 0;
  double after = 0;
  double noise = 0;

  double change() const { return std::log(std::max(after, before * 1e-9) / before); }
};

struct PoolChanges {
  std::optional<Change> of_fleet;
  std::vector<Pair> of_nodes;
};

Pools pools_without_rank(const Fleet& fleet) {
  Pools pools;
  for (int column = 0; column < fleet.column_count(); ++column) {
    if (fleet.columns[column].meaning.role != Role::Setting) {
      pools[std::string(without_rank(fleet.columns[column].name))].push_back(column);
    }
  }
  return pools;
}

NodePairs paired_nodes(const Fleet& before, const Fleet& after) {
  NodePairs pairs;
  for (int node = 0; node < after.node_count(); ++node) {
    if (const auto earlier = before.find_node(after.nodes[node].name)) {
      pairs.emplace_back(*earlier, node);
    }
  }
  return pairs;
}

double noise_at(const Column& column, int node) {
  const Steadiness* evidence = column.evidence_of(node);
  return evidence != nullptr ? noise_of(*evidence, column.meaning) : 0;
}

class Comparer {
 public:
  Comparer(const Fleet& before, const Fleet& after, double tolerance)
      : before_(before),
        after_(after),
        nodes_(paired_nodes(before, after)),
        least_(std::log1p(tolerance)),
        chance_(false_change_chance / after.columns.size()) {}

  const NodePairs& nodes() const { return nodes_; }

  PoolChanges changes(std::span<const int> earlier, std::span<const int> later) const {
    const Column& first = after_.columns[later.front()];
    std::vector<Pair> pairs = pairs_of(later);
    if (first.meaning.role != Role::Figure && first.meaning.role != Role::Unknown) {
      std::erase_if(pairs, [](const Pair& pair) { return pair.before == pair.after; });
      pairs.shrink_to_fit();
      return {.of_nodes = std::move(pairs)};
    }
    std::erase_if(pairs, [](const Pair& pair) { return pair.before <= 0; });
    return pairs.empty() ? PoolChanges{unpaired(earlier, later)} : paired(pairs);
  }

 private:
  std::vector<Pair> pairs_of(std::span<const int> later) const {
    std::vector<Pair> pairs;
    for (const int position : later) {
      const Column& column = after_.columns[position];
      const auto match = before_.find_column(column.name);
      const auto from =
          std::ranges::lower_bound(nodes_, column.first_node, {}, &NodePairs::value_type::second);
      for (auto nodes = from; match && nodes != nodes_.end() && nodes->second < column.end_node(); ++nodes) {
        const Column& old = before_.columns[*match];
        if (old.is_measurement(old.at(nodes->first)) && column.is_measurement(column.at(nodes->second))) {
          pairs.push_back({nodes->second, &column, old.at(nodes->first), column.at(nodes->second),
                           std::hypot(noise_at(old, nodes->first), noise_at(column, nodes->second))});
        }
      }
    }
    return pairs;
  }

  bool counts(double before, double after, double bar, const Meaning& meaning) const {
    return std::abs(std::log(after / before)) > std::max(least_, bar) &&
           std::abs(after - before) > 1.5 * meaning.resolution;
  }

  /// Different machines: the two fleets' middles are compared.
  std::optional<Change> unpaired(std::span<const int> earlier, std::span<const int> later) const {
    const Column& column = after_.columns[later.front()];
    const Norm was = norm_of(measurements_of(earlier, before_), column.meaning);
    const Norm is = norm_of(measurements_of(later, after_), column.meaning);
    const auto bar = [&](const Norm& norm, const Fleet& fleet) {
      return median_factor * norm.bar_between_runs(chance_) /
             std::sqrt(std::min(norm.count, fleet.node_count()));
    };
    if (was.typical > 0 && is.typical >= 0 &&
        counts(was.typical, is.typical, std::hypot(bar(was, before_), bar(is, after_)), column.meaning)) {
      return Change{.column = &column, .before = was.typical, .after = is.typical};
    }
    return std::nullopt;
  }

  PoolChanges paired(const std::vector<Pair>& pairs) const {
    const auto middle = [&](auto member) {
      std::vector<double> values(pairs.size());
      std::ranges::transform(pairs, values.begin(), std::identity(), member);
      return median(std::move(values));
    };
    const Column& column = *pairs.front().column;
    const double common = middle(&Pair::change);
    std::vector<double> rest(pairs.size());
    std::ranges::transform(pairs, rest.begin(), [&](const Pair& pair) { return pair.change() - common; });
    const Norm norm{static_cast<int>(pairs.size()), 1, scatter_of(rest, column.meaning.scatter)};
    // A node's ranks rise and fall together, so only nodes count as separate witnesses.
    const auto witnesses = std::ranges::count(pairs, &column, &Pair::column);
    const double common_bar =
        std::max(median_factor * norm.bar_between_runs(chance_), noise_multiple * middle(&Pair::noise)) /
        std::sqrt(witnesses);

    PoolChanges found;
    const double was = middle(&Pair::before);
    if (counts(was, was * std::exp(common), common_bar, column.meaning)) {
      found.of_fleet = {.column = &column, .before = was, .after = was * std::exp(common)};
    }
    const double own_bar = std::max(least_, norm.scatter.bar(chance_ / witnesses));
    for (std::size_t at = 0; at < pairs.size(); ++at) {
      const Pair& pair = pairs[at];
      if (std::abs(rest[at]) > std::max(own_bar, noise_multiple * pair.noise) &&
          counts(pair.before, pair.after, 0, column.meaning)) {
        found.of_nodes.push_back(pair);
      }
    }
    return found;
  }

  const Fleet& before_;
  const Fleet& after_;
  NodePairs nodes_;
  double least_;
  double chance_;
};

std::vector<Change> by_part(const std::vector<PoolChanges>& pools, const Fleet& fleet) {
  std::map<std::pair<int, std::string>, std::vector<const Pair*>> by_subject;
  for (const PoolChanges& pool : pools) {
    for (const Pair& pair : pool.of_nodes) {
      by_subject[{pair.node, pair.column->meaning.subject}].push_back(&pair);
    }
  }
  std::vector<Change> changes;
  for (const auto& [key, pairs] : by_subject) {
    const FleetNode& node = fleet.nodes[key.first];
    std::vector<const Meaning*> meanings;
    for (const Pair* pair : pairs) {
      meanings.push_back(&pair->column->meaning);
    }
    for (const auto& [part, members] : parts_to_blame(node, meanings)) {
      const Pair& most = *pairs[std::ranges::max(
          members, {}, [&all = pairs](std::size_t at) { return std::abs(all[at]->change()); })];
      changes.push_back({most.column, node.name, part, most.before, most.after, members.size() - 1});
    }
  }
  return changes;
}

std::map<std::string, std::string> facts_of(const Hardware& hardware) {
  std::map<std::string, std::string> facts = {{"the GPU driver", hardware.gpu_driver},
                                              {"the kernel", hardware.kernel},
                                              {"the CPU", hardware.cpu_model}};
  for (const Gpu& gpu : hardware.gpus) {
    facts[fmt::format("GPU {}", gpu.index)] = fmt::format("{} {}", gpu.model, gpu.serial);
    facts[fmt::format("the VBIOS of GPU {}", gpu.index)] = gpu.vbios;
  }
  return facts;
}

void note_hardware(const Fleet& before, const Fleet& after, const NodePairs& nodes,
                   std::vector<std::string>& notes) {
  std::map<std::string, std::vector<std::string>> nodes_by_change;
  for (const auto& [earlier, later] : nodes) {
    if (before.nodes[earlier].hardware && after.nodes[later].hardware) {
      auto now = facts_of(*after.nodes[later].hardware);
      for (const auto& [what, was] : facts_of(*before.nodes[earlier].hardware)) {
        if (now[what] != was) {
          nodes_by_change[fmt::format("{} went from '{}' to '{}'", what, was, now[what])].push_back(
              after.nodes[later].name);
        }
      }
    }
  }
  for (const auto& [change, names] : nodes_by_change) {
    notes.push_back(fmt::format("{} on {}", change, some_of(names)));
  }
}

void note_fingerprints(const Fleet& before, const Fleet& after, const NodePairs& nodes,
                       std::vector<std::string>& notes) {
  std::vector<std::string> changed;
  for (const Column& column : after.columns) {
    const Column* basis = basis_of(column, after);
    const auto match = basis != nullptr ? before.find_column(column.name) : std::nullopt;
    const Column* old_basis = match ? basis_of(before.columns[*match], before) : nullptr;
    for (const auto& [earlier, later] :
         old_basis != nullptr ? std::span(nodes) : std::span<const NodePairs::value_type>()) {
      if (old_basis->at(earlier) == basis->at(later) &&
          before.columns[*match].at(earlier) != column.at(later)) {
        changed.push_back(fmt::format("{} of {}", column.name, after.nodes[later].name));
      }
    }
  }
  if (!changed.empty()) {
    notes.push_back("one run corrupted data, since the same GPU model and software gave other bits for " +
                    some_of(changed));
  }
}

void note_only_in(std::string_view which, const Fleet& own, const Fleet& other, const Pools& other_pools,
                  std::vector<std::string>& notes) {
  std::vector<std::string> nodes;
  std::vector<std::string> lost;
  for (int node = 0; node < own.node_count(); ++node) {
    if (!other.find_node(own.nodes[node].name)) {
      nodes.push_back(own.nodes[node].name);
    }
  }
  std::set<std::string> metrics;
  const NodePairs pairs = paired_nodes(other, own);
  for (const Column& column : own.columns) {
    if (column.meaning.role == Role::Setting) {
      continue;
    }
    const auto match = other.find_column(column.name);
    if (!other_pools.contains(std::string(without_rank(column.name)))) {
      metrics.emplace(without_rank(column.name));
    } else if (!column.meaning.of_group) {
      for (const auto& [there, here] : pairs) {
        if (column.is_measurement(column.at(here)) &&
            !(match && column.is_measurement(other.columns[*match].at(there)))) {
          lost.push_back(fmt::format("{} of {}", column.name, own.nodes[here].name));
        }
      }
    }
  }
  for (const auto& names : {nodes, std::vector(metrics.begin(), metrics.end()), lost}) {
    if (!names.empty()) {
      notes.push_back(fmt::format("only the {} run has {}", which, some_of(names)));
    }
  }
}

}  // namespace

Comparison compare(const Fleet& before, const Fleet& after, double tolerance) {
  const Pools earlier = pools_without_rank(before);
  const Pools later = pools_without_rank(after);
  std::vector<const Pools::value_type*> common;
  Comparison comparison;
  for (const auto& pool : later) {
    if (earlier.contains(pool.first)) {
      common.push_back(&pool);
      const Role role = after.columns[pool.second.front()].meaning.role;
      comparison.figures += role == Role::Figure || role == Role::Unknown ? 1 : 0;
    }
  }
  const Comparer comparer(before, after, tolerance);
  std::vector<PoolChanges> changes(common.size());
  parallel_for(common.size(), [&](std::size_t at) {
    changes[at] = comparer.changes(earlier.at(common[at]->first), common[at]->second);
  });
  comparison.common_nodes = comparer.nodes().size();
  for (const PoolChanges& pool : changes) {
    if (pool.of_fleet) {
      comparison.of_fleet.push_back(*pool.of_fleet);
    }
  }
  comparison.of_nodes = by_part(changes, after);
  note_hardware(before, after, comparer.nodes(), comparison.notes);
  note_fingerprints(before, after, comparer.nodes(), comparison.notes);
  note_only_in("first", before, after, later, comparison.notes);
  note_only_in("second", after, before, earlier, comparison.notes);
  return comparison;
}

}  // namespace sb
