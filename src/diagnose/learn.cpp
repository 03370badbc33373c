#include "diagnose/learn.hpp"

#include <algorithm>
#include <array>

#include "core/statistics.hpp"
#include "diagnose/input/load.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/parallel.hpp"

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

Samples samples_of(const Fleet& fleet, const Diagnosis& diagnosis, int position, std::span<const int> nodes,
                   bool may_be_faulty) {
  const Column& column = fleet.columns[position];
  const auto is_spoiled = [&](const Deviation& deviation) {
    return deviation.column == position && deviation.kind != Deviation::Kind::Unsure;
  };
  Samples samples;
  for (const int node : column.within(nodes)) {
    const bool is_sound = !may_be_faulty || std::ranges::none_of(diagnosis.deviations_of(node), is_spoiled);
    if (column.is_measurement(column.at(node)) && is_sound) {
      samples.values.push_back(column.at(node));
      if (const Steadiness* evidence = column.evidence_of(node)) {
        samples.noises.push_back(noise_of(*evidence, column.meaning));
        samples.lost_times.push_back(evidence->lost_time);
      }
    }
  }
  return samples;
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
  std::ranges::copy_if(all, std::back_inserter(sound), [&](int node) {
    return Diagnosis::verdict_from(diagnosis.findings_of(node)) != Verdict::Faulty;
  });

  std::vector<std::optional<Expectation>> learned(fleet.columns.size());
  parallel_for(learned.size(), [&](std::size_t column) {
    const bool takes_all = sound.empty() || fleet.columns[column].meaning.of_group;
    const Samples samples =
        samples_of(fleet, diagnosis, static_cast<int>(column), takes_all ? all : sound, takes_all);
    if (!samples.values.empty()) {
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
  return baseline;
}

Baseline load_baseline(const std::string& path) {
  const Fleet fleet = load_fleet(std::array{path});
  Baseline baseline;
  if (fleet.node_count() > 1 || fleet.nodes.front().plan) {
    baseline = learn_baseline(fleet, diagnose(fleet, {}));
  } else {
    for (const Column& column : fleet.columns) {
      baseline.figures[column.name].value = column.values.front();
    }
  }
  if (baseline.figures.empty()) {
    throw InputError({path}, "holds no figures for a baseline");
  }
  baseline.source = path;
  return baseline;
}

}  // namespace sb
