#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "diagnose/host_groups.hpp"
#include "diagnose/judge/stages.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// What some hosts did together in one step.
struct GroupResult {
  /// The worst thing wrong, at the largest size of a sweep; empty if nothing is.
  Problem problem;
  std::int64_t bytes = 0;
  std::string subject;
  std::vector<int> bad_columns;
};

using Hosts = std::vector<int>;
using StepResults = std::map<Hosts, GroupResult>;

class GroupJudge {
 public:
  GroupJudge(const Fleet& fleet, const Standards& standards) : fleet_(fleet), standards_(standards) {
    std::map<std::string_view, std::pair<const Meaning*, std::vector<double>>> families;
    for (const Column& column : fleet.columns) {
      if (column.meaning.of_group && column.meaning.role == Role::Figure) {
        auto& [meaning, values] = families[family_of(column)];
        meaning = &column.meaning;
        std::ranges::copy(column.measurements(), std::back_inserter(values));
      }
    }
    for (const auto& [name, family] : families) {
      norms_[name] = norm_of(family.second, *family.first);
      figures_ += family.second.size();
    }
  }

  int compared() const { return compared_; }

  void check(int position, BaselineFit& fit, Deviations& slow_paces) {
    const Column& column = fleet_.columns[position];
    const Meaning& meaning = column.meaning;
    GroupResult& result = steps_[meaning.step][hosts_behind(column, fleet_)];
    const std::vector<Limit> limits =
        meaning.role == Role::Figure ? limits_of(column, fit) : std::vector<Limit>{};
    compared_ += limits.empty() ? 0 : 1;
    for (int node = column.first_node; node < column.end_node(); ++node) {
      const std::optional<Deviation> slow = slowness_of(position, node, limits);
      if (slow && meaning.declared == MetricRole::GroupPace) {
        // The ranks' own times tell whose fault it is.
        slow_paces.add(*slow);
      } else if (std::optional<Problem> problem = problem_of(column, node, slow)) {
        if (result.bad_columns.empty() ||
            std::pair(problem->severity, meaning.bytes) > std::pair(result.problem.severity, result.bytes)) {
          result.bytes = meaning.bytes;
          result.problem = std::move(*problem);
          result.subject = meaning.subject;
        }
        result.bad_columns.push_back(position);
      }
    }
  }

  void report(Diagnosis& diagnosis) {
    for (auto& [step, results] : steps_) {
      blame_hosts(results, diagnosis);
      for (auto& [hosts, result] : results) {
        if (result.bad_columns.empty()) {
          continue;
        }
        result.problem.text += "; this does not tell which host or link is to blame";
        for (const int host : hosts) {
          diagnosis.findings.push_back({host, result.subject, result.problem, result.bad_columns});
        }
        if (hosts.empty()) {
          diagnosis.findings.push_back({std::nullopt, result.subject, result.problem, result.bad_columns});
        }
      }
    }
  }

 private:
  static std::string_view family_of(const Column& column) {
    return column.meaning.family.empty() ? column.name : column.meaning.family;
  }

  std::vector<Limit> limits_of(const Column& column, BaselineFit& fit) const {
    constexpr double chance_for_all = 1e-3;
    const Meaning& meaning = column.meaning;
    const Norm& norm = norms_.at(family_of(column));
    const double tolerance = shortfall_of_share(standards_.tolerance, meaning.better);
    std::vector<Limit> limits;
    if (const Expectation* expected = standards_.in_baseline(column);
        expected != nullptr && expected->value > 0) {
      const double bar =
          std::max(tolerance, noise_multiple * std::max(norm.scatter.deviation, expected->noise));
      limits.emplace_back(column, Basis::Baseline, expected->value, bar);
      if (meaning.family.empty()) {
        fit.add(BaselineFit::misfit_of(column.measurements(), expected->value, meaning, meaning.better, bar),
                column, norm.typical, expected->value);
      }
    }
    if (norm.count > 1 && norm.typical > 0) {
      limits.emplace_back(column, Basis::Fleet, norm.typical,
                          std::max(tolerance, norm.scatter.bar(chance_for_all / figures_)));
    }
    return limits;
  }

  std::optional<Deviation> slowness_of(int position, int node, std::span<const Limit> limits) const {
    const Column& column = fleet_.columns[position];
    for (const Limit& limit : column.is_measurement(column.at(node)) ? limits : std::span<const Limit>()) {
      if (const auto slow = limit.check(node, position, column.at(node));
          slow && slow->kind == Deviation::Kind::Slow) {
        return slow;
      }
    }
    return std::nullopt;
  }

  std::optional<Problem> problem_of(const Column& column, int node,
                                    const std::optional<Deviation>& slow) const {
    const Meaning& meaning = column.meaning;
    const double value = column.at(node);
    // In its own runs sb has measured slow groups again with other partners, and recorded whom it blames.
    const Severity among_groups = fleet_.nodes[node].plan ? Severity::Note : Severity::Unverified;
    const std::string figure = fmt::format("{} is {}", column.name, figure_text(value, meaning));
    const std::string advice =
        fmt::format("Run each of these hosts with a healthy partner. {}", meaning.advice);
    if (std::isnan(value)) {
      return std::nullopt;
    }
    if (!column.is_measurement(value) || (meaning.role == Role::ErrorCount && value != 0)) {
      return Problem{among_groups, fmt::format("{} failed: {}", meaning.step, figure), advice};
    }
    if (!slow) {
      return std::nullopt;
    }
    const bool by_baseline = slow->basis == Basis::Baseline;
    const char* others = meaning.family.empty() ? "what other hosts report" : "the other groups";
    return Problem{by_baseline ? Severity::Unverified : among_groups,
                   fmt::format("{} {}: {}, expected {}", meaning.subject,
                               shortfall_text(value, slow->expected, meaning.better,
                                              by_baseline ? "the baseline" : others),
                               figure, figure_text(slow->expected)),
                   advice};
  }

  /// A host is to blame when most of its groups are bad, and its partners' are not.
  static void blame_hosts(StepResults& results, Diagnosis& diagnosis) {
    std::map<int, std::vector<GroupResult*>> bad;
    std::map<int, std::size_t> all;
    std::size_t bad_groups = 0;
    for (auto& [hosts, result] : results) {
      const bool is_bad = result.problem.severity != Severity::Note;
      bad_groups += is_bad ? 1 : 0;
      for (const int host : hosts) {
        ++all[host];
        if (is_bad) {
          bad[host].push_back(&result);
        }
      }
    }
    std::vector<GroupResult*> settled;
    for (const auto& [host, groups] : bad) {
      if (groups.size() >= 2 && 4 * groups.size() >= 3 * all[host] && bad_groups < results.size()) {
        Finding finding{host, groups.front()->subject, groups.front()->problem, groups.front()->bad_columns};
        finding.problem.severity = Severity::Fault;
        finding.problem.text =
            fmt::format("in {} of its {} groups, {}", groups.size(), all[host], finding.problem.text);
        finding.problem.advice = "Check this host's NICs, cables and switch ports.";
        diagnosis.findings.push_back(std::move(finding));
        settled.insert(settled.end(), groups.begin(), groups.end());
      }
    }
    for (GroupResult* result : settled) {
      result->bad_columns.clear();
    }
  }

  const Fleet& fleet_;
  const Standards& standards_;
  std::map<std::string_view, Norm> norms_;
  std::map<std::string, StepResults> steps_;
  std::size_t figures_ = 0;
  int compared_ = 0;
};

}  // namespace

int judge_groups(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  GroupJudge judge(fleet, standards);
  BaselineFit fit;
  for (int column = 0; column < fleet.column_count(); ++column) {
    const Meaning& meaning = fleet.columns[column].meaning;
    if (meaning.of_group && (meaning.role == Role::Figure || meaning.role == Role::ErrorCount)) {
      judge.check(column, fit, diagnosis.deviations);
    }
  }
  judge.report(diagnosis);
  fit.report(standards.baseline_source(), diagnosis);
  return judge.compared();
}

}  // namespace sb
