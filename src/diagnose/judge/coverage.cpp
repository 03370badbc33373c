#include "diagnose/judge/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// A comparison that cannot show a shortfall of this share is worth a note.
constexpr double blunt_beyond = 0.25;

/// A whole fleet can lose a GPU or a benchmark without any node's standing out.
void check_baseline_is_covered(const Fleet& fleet, const Baseline& baseline, Diagnosis& diagnosis) {
  std::set<std::string> present;
  std::set<std::string> ranked;
  for (const Column& column : fleet.columns) {
    present.insert({std::string(without_rank(column.name)), column.meaning.plain_name});
    if (column.meaning.rank) {
      ranked.emplace(without_rank(column.name));
    }
  }
  std::set<std::string> lost_ranks;
  std::set<std::string> unmeasured;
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
                      fmt::format("the baseline has ranks that no node has now: {}", some_of(lost_ranks)),
                      "Check that no GPU has gone, or learn a new baseline."});
  }
  if (!unmeasured.empty()) {
    diagnosis.remark("baseline",
                     {Severity::Note, "in the baseline, and not measured here: " + some_of(unmeasured)});
  }
}

}  // namespace

void Coverage::add(const Judging& judging, int column, const ColumnVerdict& verdict) {
  const std::string& name = fleet_.columns[column].meaning.plain_name;
  for (const Basis basis : verdict.bases) {
    columns_by_basis_[basis].insert(column);
  }
  if (verdict.is_split) {
    split_.insert(name);
  }
  if (verdict.norm.typical > 0) {
    if (verdict.bases.empty()) {
      uncompared_.insert(name);
    } else if (verdict.least_bar > shortfall_of_share(blunt_beyond, Better::Higher) &&
               standards_.tolerance < blunt_beyond) {
      blunt_.insert(name);
    }
    if (judging.baseline != nullptr && std::ranges::count(verdict.bases, Basis::Baseline) == 0) {
      not_in_baseline_.insert(name);
    }
  }
}

void Coverage::report(int group_figures, Diagnosis& diagnosis) const {
  for (const auto& [basis, columns] : columns_by_basis_) {
    const std::string yardstick =
        std::array<std::string, 4>{"like nodes", "the baseline " + standards_.baseline_source(),
                                   "the GPU model's reference figures", "sibling parts of each node"}
            .at(static_cast<std::size_t>(basis));
    diagnosis.rests_on.push_back(fmt::format("{} ({})", yardstick, counted(columns.size(), "figure")));
  }
  if (group_figures > 0) {
    diagnosis.rests_on.push_back(fmt::format("groups of hosts ({})", counted(group_figures, "figure")));
  }

  Names unknown;
  for (const Column& column : fleet_.columns) {
    if (column.meaning.role == Role::Unknown) {
      unknown.insert(column.meaning.plain_name);
    }
  }
  if (!unknown.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Note, "the name does not say which way is better for " + some_of(unknown),
                      "Judge them with a rule, or end their names in _bw or _time."});
  }
  if (!split_.empty()) {
    diagnosis.remark(
        "two kinds of node",
        {Severity::Note, "some nodes are far faster than most, in " + some_of(split_),
         "If their hardware is the same, most nodes are slow: judge them against a fast one with -b."});
  }
  if (!blunt_.empty()) {
    diagnosis.remark("noise",
                     {Severity::Note,
                      "so much scatter that only a shortfall of over 25% would show, in " + some_of(blunt_),
                      "Measure with nothing else on the nodes, or with more of them."});
  }
  if (diagnosis.rests_on.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Unverified, "no figure had anything to be compared with",
                      "Give a baseline with -b, rules with -r, or the GPU's model with --gpu-model."});
  } else if (!uncompared_.empty()) {
    diagnosis.remark("not judged",
                     {Severity::Note, "there was nothing to compare with for " + some_of(uncompared_),
                      "Give an earlier run with -b, or run several nodes together."});
  }
  if (standards_.baseline) {
    if (!columns_by_basis_.contains(Basis::Baseline) && group_figures == 0) {
      diagnosis.remark(
          "baseline", {Severity::Unverified,
                       fmt::format("the baseline {} fits none of these figures", standards_.baseline->source),
                       "Give a baseline from the same config and hardware."});
    } else if (!not_in_baseline_.empty()) {
      diagnosis.remark("baseline",
                       {Severity::Note, "the baseline has no figure for " + some_of(not_in_baseline_)});
    }
    check_baseline_is_covered(fleet_, *standards_.baseline, diagnosis);
  }
}

}  // namespace sb
