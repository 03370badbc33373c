#include "diagnose/judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "diagnose/judge/coverage.hpp"
#include "diagnose/judge/stages.hpp"
#include "diagnose/parallel.hpp"

namespace sb {
namespace {

bool is_judged_by_node(const Meaning& meaning) {
  return meaning.role != Role::Setting && (!meaning.of_group || meaning.role == Role::ReturnCode);
}

std::vector<std::vector<int>> families_of(const Fleet& fleet) {
  std::map<std::string_view, std::vector<int>> by_name;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    if (is_judged_by_node(column.meaning)) {
      by_name[column.meaning.family.empty() ? column.name : column.meaning.family].push_back(position);
    }
  }
  std::vector<std::vector<int>> families;
  families.reserve(by_name.size());
  for (auto& [name, family] : by_name) {
    families.push_back(std::move(family));
  }
  return families;
}

const Baseline* baseline_for(const Cohort& cohort, const Fleet& fleet, const Standards& standards,
                             Diagnosis& diagnosis) {
  const std::optional<Baseline>& baseline = standards.baseline;
  if (!baseline || baseline->gpu_model.empty() || cohort.gpu_model.empty() ||
      baseline->gpu_model == cohort.gpu_model) {
    return baseline ? &*baseline : nullptr;
  }
  for (const int node : cohort.nodes) {
    diagnosis.findings.push_back(
        {node,
         "baseline",
         {Severity::Unverified,
          fmt::format("has {}, and the baseline {} is of {}", fleet.nodes[node].hardware->gpus.front().model,
                      baseline->source, baseline->gpu_model),
          "Give a baseline from the same GPU model."}});
  }
  return nullptr;
}

void judge_cohort(const Judging& judging, std::span<const std::vector<int>> families, Coverage& coverage,
                  BaselineFit& fit, Diagnosis& diagnosis) {
  const Fleet& fleet = judging.fleet;
  std::vector<ColumnVerdict> verdicts(fleet.columns.size());
  std::mutex adding;
  const auto hand_over = [&](int column) {
    const std::scoped_lock lock(adding);
    for (const Deviation& deviation : std::exchange(verdicts[column].deviations, {})) {
      diagnosis.deviations.add(deviation);
    }
  };
  parallel_for(families.size(), [&](std::size_t index) {
    const std::vector<int>& family = families[index];
    for (const int column : family) {
      verdicts[column] = judge_column(judging, column);
      hand_over(column);
    }
    if (fleet.columns[family.front()].meaning.role == Role::Figure) {
      if (family.size() > 1) {
        judge_siblings(judging, family, verdicts);
      }
      judge_stalls(judging, family, verdicts);
    }
    std::ranges::for_each(family, hand_over);
  });
  excuse_lone_figures(judging, verdicts, diagnosis.deviations);
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    const ColumnVerdict& verdict = verdicts[position];
    coverage.add(judging, position, verdict);
    if (verdict.misfit != BaselineFit::Misfit::None) {
      fit.add(verdict.misfit, column, verdict.norm.typical, judging.baseline->find(column)->value);
    }
  }
}

}  // namespace

void judge(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  const std::vector<std::vector<int>> families = families_of(fleet);

  Coverage coverage(fleet, standards);
  BaselineFit fit;
  for (const Cohort& cohort : fleet.cohorts()) {
    const Judging judging{fleet, standards, cohort, baseline_for(cohort, fleet, standards, diagnosis),
                          chance_for_each_figure(fleet)};
    judge_cohort(judging, families, coverage, fit, diagnosis);
  }
  fit.report(standards.baseline_source(), diagnosis);
  coverage.report(judge_groups(fleet, standards, diagnosis), diagnosis);
}

}  // namespace sb
