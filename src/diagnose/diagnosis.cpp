#include "diagnose/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "diagnose/findings.hpp"
#include "diagnose/judge/judge.hpp"
#include "diagnose/recorded_problems.hpp"
#include "diagnose/rules/apply_rules.hpp"
#include "diagnose/rules/unruled_failures.hpp"
#include "diagnose/training/fingerprints.hpp"
#include "diagnose/training/stragglers.hpp"
#include "diagnose/versions.hpp"

namespace sb {
namespace {

Verdict verdict_for(Severity worst) {
  return std::array{Verdict::Healthy, Verdict::CouldNotTell, Verdict::Faulty}.at(
      static_cast<std::size_t>(worst));
}

/// Each node's findings keep their order.
void sort_by_node(std::vector<Finding>& findings) {
  std::vector<std::pair<std::optional<int>, std::size_t>> order;
  order.reserve(findings.size());
  for (const Finding& finding : findings) {
    order.emplace_back(finding.node, order.size());
  }
  std::ranges::sort(order);
  // In place, since a wrong baseline makes very many.
  for (std::size_t start = 0; start < order.size(); ++start) {
    std::size_t at = start;
    while (order[at].second != start) {
      std::swap(findings[at], findings[order[at].second]);
      at = std::exchange(order[at].second, at);
    }
    order[at].second = at;
  }
}

}  // namespace

Verdict verdict_from(std::span<const Problem> problems) {
  return verdict_for(worst_of(problems));
}

std::string_view to_string(Verdict verdict) {
  return std::array{"healthy", "faulty", "could not tell"}.at(static_cast<std::size_t>(verdict));
}

void Diagnosis::remark(std::string cause, Problem problem) {
  findings.push_back({.cause = std::move(cause), .problem = std::move(problem)});
}

std::span<const Finding> Diagnosis::findings_of(std::optional<int> node) const {
  return std::ranges::equal_range(findings, node, {}, &Finding::node);
}

Verdict Diagnosis::verdict_from(std::span<const Finding> findings) {
  Severity worst = Severity::Note;
  for (const Finding& finding : findings) {
    worst = std::max(worst, finding.problem.severity);
  }
  return verdict_for(worst);
}

Verdict Diagnosis::verdict() const {
  return verdict_from(findings);
}

Verdict Diagnosis::verdict_of(int node) const {
  const Verdict own = own_verdict_of(node);
  const bool in_doubt = verdict_from(findings_of(std::nullopt)) != Verdict::Healthy;
  return own == Verdict::Healthy && in_doubt ? Verdict::CouldNotTell : own;
}

Diagnosis diagnose(const Fleet& fleet, const Standards& standards) {
  Diagnosis diagnosis{Deviations(fleet.node_count())};
  add_recorded_problems(fleet, diagnosis);
  add_odd_versions(fleet, diagnosis);
  check_fingerprints(fleet, standards, diagnosis);
  if (standards.rules.empty()) {
    judge(fleet, standards, diagnosis);
  } else {
    apply_rules(fleet, standards, diagnosis);
    add_unruled_failures(fleet, diagnosis);
  }
  find_stragglers(fleet, standards, diagnosis);
  diagnosis.deviations.sort();
  add_findings(fleet, standards, diagnosis);
  sort_by_node(diagnosis.findings);
  return diagnosis;
}

}  // namespace sb
