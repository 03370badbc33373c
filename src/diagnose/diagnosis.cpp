#include "diagnose/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sb {

Verdict Diagnosis::verdict() const {
  const auto has = [&](Severity severity) {
    return std::ranges::any_of(findings,
                               [&](const Finding& finding) { return finding.problem.severity == severity; });
  };
  if (has(Severity::Fault)) {
    return Verdict::Faulty;
  }
  return has(Severity::Unverified) ? Verdict::CouldNotTell : Verdict::Healthy;
}

Diagnosis diagnose(const RunRecords& records) {
  Diagnosis diagnosis{.nodes = records.run.plan.hosts};
  if (records.run.state != RunState::Finished) {
    diagnosis.findings.push_back({"", {Severity::Unverified, "the run did not finish", "Run it again."}});
  }
  for (const NodeRecord& node : records.nodes) {
    std::vector<Problem> problems = node.hardware ? node.hardware->problems : std::vector<Problem>{};
    problems.insert(problems.end(), node.problems.begin(), node.problems.end());
    for (const Result& result : node.results) {
      for (Problem problem : result.problems) {
        problem.text = fmt::format("{} rank {} {}", records.run.plan.steps.at(result.task.step).name,
                                   result.task.rank, problem.text);
        problem.part = problem.part.empty() && result.gpu ? describe(*result.gpu) : problem.part;
        problems.push_back(std::move(problem));
      }
    }
    if (std::ranges::count(node.results, Outcome::Passed, &Result::outcome) == 0 && problems.empty()) {
      problems.push_back({Severity::Unverified, "nothing was measured"});
    }
    for (Problem& problem : problems) {
      diagnosis.findings.push_back({node.node, std::move(problem)});
    }
  }
  return diagnosis;
}

}  // namespace sb
