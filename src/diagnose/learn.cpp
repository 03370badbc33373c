#include "diagnose/learn.hpp"

#include <algorithm>
#include <array>

#include "core/statistics.hpp"
#include "diagnose/input/load.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/training/fingerprints.hpp"
#include "diagnose/training/teams.hpp"

namespace sb {
namespace {

/// What the sound nodes gave for one name.
struct Samples {
  std::vector<double> values;
  std::vector<double> noises;
  std::vector<double> lost_times;

  Expectation expectation() const {
    return {median(values), noises.empty() ? 0 : median(noises),
            lost_times.empty() ? std::nullopt : std::optional(median(lost_times))};
  }

  void add(const Expectation& other) {
    values.push_back(other.value);
    noises.push_back(other.noise);
    if (other.lost_time) {
      lost_times.push_back(*other.lost_time);
    }
  }
};

/// `spoiled` are nodes to leave out, in order.
Samples samples_of(const Column& column, std::span<const int> nodes, std::span<const int> spoiled) {
  Samples samples;
  for (const int node : column.within(nodes)) {
    if (column.is_measurement(column.at(node)) && !std::ranges::binary_search(spoiled, node)) {
      samples.values.push_back(column.at(node));
      if (const Steadiness* evidence = column.evidence_of(node)) {
        samples.noises.push_back(noise_of(*evidence, column.meaning));
        samples.lost_times.push_back(evidence->lost_time);
      }
    }
  }
  return samples;
}

/// By column: the nodes whose figure is faulty.
std::vector<std::vector<int>> spoiled_figures(const Fleet& fleet, const Diagnosis& diagnosis) {
  std::vector<std::vector<int>> spoiled(fleet.columns.size());
  for (const Deviation& deviation : diagnosis.deviations) {
    if (deviation.column && deviation.kind != Deviation::Kind::Unsure) {
      spoiled[*deviation.column].push_back(deviation.node);
    }
  }
  const auto is_faulty = [&](int node) { return diagnosis.own_verdict_of(node) == Verdict::Faulty; };
  for (const Workload& workload : workloads_of(fleet)) {
    const Column& step_time = fleet.columns[workload.step_time];
    for (int node = step_time.first_node; step_time.meaning.of_group && node < step_time.end_node(); ++node) {
      // One faulty host sets the pace of its whole group.
      if (!std::isnan(step_time.at(node)) && std::ranges::any_of(team_of(workload, node, fleet), is_faulty)) {
        for (const int pace : workload.paces) {
          spoiled[pace].insert(std::ranges::lower_bound(spoiled[pace], node), node);
        }
      }
    }
  }
  return spoiled;
}

}  // namespace

Baseline learn_baseline(const Fleet& fleet, const Diagnosis& diagnosis) {
  constexpr double ranks_differ_beyond = 0.02;
  const std::vector<Cohort> cohorts = fleet.cohorts();
  if (cohorts.empty()) {
    return {};
  }
  const std::vector<int>& all = cohorts.front().nodes;
  std::vector<int> sound;
  std::ranges::copy_if(all, std::back_inserter(sound),
                       [&](int node) { return diagnosis.own_verdict_of(node) != Verdict::Faulty; });

  const std::vector<std::vector<int>> spoiled = spoiled_figures(fleet, diagnosis);
  std::vector<std::optional<Expectation>> learned(fleet.columns.size());
  parallel_for(learned.size(), [&](std::size_t column) {
    const bool takes_all = sound.empty() || fleet.columns[column].meaning.of_group;
    const Samples samples = samples_of(fleet.columns[column], takes_all ? all : sound, spoiled[column]);
    if (!samples.values.empty() && !fleet.columns[column].meaning.is_hash()) {
      learned[column] = samples.expectation();
    }
  });

  Baseline baseline{.gpu_model = cohorts.front().gpu_model};
  std::map<std::string_view, Samples> pooled;
  for (std::size_t column = 0; column < learned.size(); ++column) {
    if (learned[column]) {
      pooled[without_rank(fleet.columns[column].name)].add(*learned[column]);
    }
  }
  for (const auto& [name, samples] : pooled) {
    baseline.figures.emplace(name, samples.expectation());
  }
  for (std::size_t column = 0; column < learned.size(); ++column) {
    const std::string& name = fleet.columns[column].name;
    if (!learned[column]) {
      continue;
    }
    // One machine is best held to its own parts' figures.
    const double shared = baseline.figures.find(without_rank(name))->second.value;
    if (all.size() == 1 || std::abs(learned[column]->value / shared - 1) > ranks_differ_beyond) {
      baseline.figures.emplace(name, *learned[column]);
    }
  }
  for (const auto& [name, hash] : agreed_fingerprints(fleet, all)) {
    baseline.figures[name].value = hash;
  }
  return baseline;
}

Baseline load_baseline(const std::string& path) {
  const Fleet fleet = load_fleet(std::array{path});
  Baseline baseline;
  if (fleet.node_count() > 1 || fleet.nodes.front().plan) {
    baseline = learn_baseline(fleet, diagnose(fleet, {}));
  } else {
    for (const Column& column : fleet.columns) {
      if (!std::isnan(column.at(0))) {
        baseline.figures[column.name].value = column.at(0);
      }
    }
  }
  if (baseline.figures.empty()) {
    throw InputError({path}, "holds no figures for a baseline");
  }
  baseline.source = path;
  return baseline;
}

}  // namespace sb
