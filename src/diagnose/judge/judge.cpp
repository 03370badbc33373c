#include "diagnose/judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"
#include "diagnose/judge/stages.hpp"
#include "diagnose/parallel.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// A comparison that cannot show a shortfall of this share is worth a note.
constexpr double blunt_beyond = 0.25;

using Names = std::set<std::string>;

/// What each figure was compared with, over all cohorts.
struct Coverage {
  std::map<Basis, std::set<int>> columns_by_basis;
  Names uncompared;
  Names blunt;
  Names split;
  Names not_in_baseline;
};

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

std::string listed(const Names& names) {
  return some_of(std::vector(names.begin(), names.end()));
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
  parallel_for(families.size(), [&](std::size_t index) {
    const std::vector<int>& family = families[index];
    for (const int column : family) {
      verdicts[column] = judge_column(judging, column);
    }
    if (fleet.columns[family.front()].meaning.role == Role::Figure) {
      if (family.size() > 1) {
        judge_siblings(judging, family, verdicts);
      }
      judge_stalls(judging, family, verdicts);
    }
  });
  std::size_t deviations = diagnosis.deviations.size();
  for (const ColumnVerdict& verdict : verdicts) {
    deviations += verdict.deviations.size();
  }
  diagnosis.deviations.reserve(deviations);
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    const ColumnVerdict verdict = std::move(verdicts[position]);
    std::ranges::copy(verdict.deviations, std::back_inserter(diagnosis.deviations));
    for (const Basis basis : verdict.bases) {
      coverage.columns_by_basis[basis].insert(position);
    }
    if (verdict.is_split) {
      coverage.split.insert(column.meaning.plain_name);
    }
    if (verdict.norm.typical > 0 && verdict.bases.empty()) {
      coverage.uncompared.insert(column.meaning.plain_name);
    } else if (verdict.norm.typical > 0 &&
               verdict.least_bar > shortfall_of_share(blunt_beyond, Better::Higher) &&
               judging.standards.tolerance < blunt_beyond) {
      coverage.blunt.insert(column.meaning.plain_name);
    }
    if (verdict.norm.typical > 0 && judging.baseline != nullptr) {
      if (std::ranges::count(verdict.bases, Basis::Baseline) == 0) {
        coverage.not_in_baseline.insert(column.meaning.plain_name);
      } else {
        fit.add(verdict.misfit, column, verdict.norm.typical, judging.baseline->find(column)->value);
      }
    }
  }
}

/// A whole fleet can lose a GPU or a benchmark without any node's standing out.
void check_baseline_is_covered(const Fleet& fleet, const Baseline& baseline, Diagnosis& diagnosis) {
  Names present;
  Names ranked;
  for (const Column& column : fleet.columns) {
    present.insert({std::string(without_rank(column.name)), column.meaning.plain_name});
    if (column.meaning.rank) {
      ranked.emplace(without_rank(column.name));
    }
  }
  Names lost_ranks;
  Names unmeasured;
  for (const auto& [name, expected] : baseline.figures) {
    const std::string unranked(without_rank(name));
    if (!present.contains(unranked) && meaning_of(name).role == Role::Figure) {
      unmeasured.insert(unranked);
    } else if (name != unranked && ranked.contains(unranked) && !fleet.find_column(name)) {
      lost_ranks.insert(name);
    }
  }
  if (!lost_ranks.empty()) {
    diagnosis.remark("baseline",
                     {Severity::Unverified,
                      fmt::format("the baseline has ranks that no node has now: {}", listed(lost_ranks)),
                      "Check that no GPU has gone, or learn a new baseline."});
  }
  if (!unmeasured.empty()) {
    diagnosis.remark("baseline",
                     {Severity::Note, "in the baseline, and not measured here: " + listed(unmeasured)});
  }
}

void report_coverage(const Fleet& fleet, const Standards& standards, const Coverage& coverage,
                     int group_figures, Diagnosis& diagnosis) {
  for (const auto& [basis, columns] : coverage.columns_by_basis) {
    const std::string yardstick =
        std::array<std::string, 4>{"like nodes",
                                   "the baseline " + (standards.baseline ? standards.baseline->source : ""),
                                   "the GPU model's reference figures", "sibling parts of each node"}
            .at(static_cast<std::size_t>(basis));
    diagnosis.rests_on.push_back(fmt::format("{} ({})", yardstick, counted(columns.size(), "figure")));
  }
  if (group_figures > 0) {
    diagnosis.rests_on.push_back(fmt::format("groups of hosts ({})", counted(group_figures, "figure")));
  }

  Names unknown;
  for (const Column& column : fleet.columns) {
    if (column.meaning.role == Role::Unknown) {
      unknown.insert(column.meaning.plain_name);
    }
  }
  if (!unknown.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Note, "the name does not say which way is better for " + listed(unknown),
                      "Judge them with a rule, or end their names in _bw or _time."});
  }
  if (!coverage.split.empty()) {
    diagnosis.remark(
        "two kinds of node",
        {Severity::Note, "some nodes are far faster than most, in " + listed(coverage.split),
         "If their hardware is the same, most nodes are slow: judge them against a fast one with -b."});
  }
  if (!coverage.blunt.empty()) {
    diagnosis.remark("noise", {Severity::Note,
                               "so much scatter that only a shortfall of over 25% would show, in " +
                                   listed(coverage.blunt),
                               "Measure with nothing else on the nodes, or with more of them."});
  }
  if (diagnosis.rests_on.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Unverified, "no figure had anything to be compared with",
                      "Give a baseline with -b, rules with -r, or the GPU's model with --gpu-model."});
  } else if (!coverage.uncompared.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Note, "there was nothing to compare with for " + listed(coverage.uncompared),
                      "Give an earlier run with -b, or run several nodes together."});
  }
  if (standards.baseline) {
    if (!coverage.columns_by_basis.contains(Basis::Baseline) && group_figures == 0) {
      diagnosis.remark("baseline",
                       {Severity::Unverified,
                        fmt::format("the baseline {} fits none of these figures", standards.baseline->source),
                        "Give a baseline from the same config and hardware."});
    } else if (!coverage.not_in_baseline.empty()) {
      diagnosis.remark(
          "baseline", {Severity::Note, "the baseline has no figure for " + listed(coverage.not_in_baseline)});
    }
    check_baseline_is_covered(fleet, *standards.baseline, diagnosis);
  }
}

}  // namespace

void judge(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  const std::vector<std::vector<int>> families = families_of(fleet);

  Coverage coverage;
  BaselineFit fit;
  for (const Cohort& cohort : fleet.cohorts()) {
    const Judging judging{fleet, standards, cohort, baseline_for(cohort, fleet, standards, diagnosis),
                          chance_for_each_figure(fleet)};
    judge_cohort(judging, families, coverage, fit, diagnosis);
  }
  fit.report(standards.baseline ? standards.baseline->source : "", diagnosis);
  report_coverage(fleet, standards, coverage, judge_groups(fleet, standards, diagnosis), diagnosis);
}

}  // namespace sb
