#include "diagnose/recorded_problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// One problem, with all the tasks of a node that have it.
struct Shared {
  Problem problem;
  Outcome outcome = Outcome::Passed;
  std::vector<std::string> steps;
  std::vector<std::string> ranks;
};

void add_once(std::vector<std::string>& names, std::string name) {
  if (!contains(names, name)) {
    names.push_back(std::move(name));
  }
}

std::string cause_of(Outcome outcome, Severity severity) {
  if (severity == Severity::Note) {
    return outcome == Outcome::LeftOut ? "left out" : "benchmarks";
  }
  if (severity == Severity::Unverified) {
    return "not measured";
  }
  return outcome == Outcome::Passed ? "failed" : std::string(to_string(outcome));
}

/// A task that did not pass counts even if it says nothing, unless what befell its host says as much.
std::vector<Problem> problems_of(const TaskRecord& task, const FleetNode& node) {
  Result ending;
  conclude(ending, task.outcome, 0, fmt::format("ended as '{}'", to_string(task.outcome)));
  std::vector<Problem> problems = task.problems;
  if (worst_of(problems) == Severity::Note && worst_of(ending.problems) > worst_of(node.problems)) {
    problems.push_back(ending.problems.front());
  }
  return problems;
}

std::vector<Shared> task_problems(const FleetNode& node) {
  const auto key = [](const Problem& problem) {
    return std::tie(problem.severity, problem.text, problem.part);
  };
  std::vector<Shared> merged;
  for (const TaskRecord& task : node.tasks) {
    for (Problem& problem : problems_of(task, node)) {
      if (problem.part.empty() && task.gpu && problem.severity != Severity::Note) {
        problem.part = describe(node.gpus_used[*task.gpu]);
      }
      auto same = std::ranges::find_if(
          merged, [&](const Shared& other) { return key(other.problem) == key(problem); });
      if (same == merged.end()) {
        same = merged.insert(same, {problem, task.outcome});
      }
      add_once(same->steps, task.step->name);
      const bool is_one_of_several = std::ranges::any_of(node.tasks, [&](const TaskRecord& other) {
        return other.step == task.step && other.rank != task.rank;
      });
      if (is_one_of_several && problem.part.empty() && problem.severity != Severity::Note) {
        add_once(same->ranks, std::to_string(task.rank));
      }
    }
  }
  return merged;
}

void add_node_problems(const FleetNode& node, int position, std::vector<Finding>& findings) {
  const std::size_t first = findings.size();
  for (const Problem& problem : node.problems) {
    findings.push_back({position, "host", problem});
  }
  for (auto& [problem, outcome, steps, ranks] : task_problems(node)) {
    const std::string who =
        ranks.empty() ? "" : fmt::format(" {} {}", ranks.size() > 1 ? "ranks" : "rank", some_of(ranks, 8));
    problem.text = fmt::format("{}{} {}", some_of(steps, 8), who, problem.text);
    findings.push_back({position, cause_of(outcome, problem.severity), problem});
  }
  if (Diagnosis::verdict_from(std::span(findings).subspan(first)) != Verdict::Healthy) {
    return;
  }
  if (!node.has_values ||
      (node.plan && std::ranges::count(node.tasks, Outcome::Passed, &TaskRecord::outcome) == 0)) {
    findings.push_back({position,
                        "not measured",
                        {Severity::Unverified, "has no results", "Run the benchmarks on it again."}});
  }
}

}  // namespace

void add_recorded_problems(const Fleet& fleet, Diagnosis& diagnosis) {
  for (const Problem& problem : fleet.problems) {
    diagnosis.remark("run", problem);
  }
  for (int node = 0; node < fleet.node_count(); ++node) {
    add_node_problems(fleet.nodes[node], node, diagnosis.findings);
  }
  if (std::ranges::any_of(fleet.nodes, [](const FleetNode& node) { return !node.tasks.empty(); })) {
    diagnosis.rests_on.emplace_back("each benchmark's own checks");
  }
}

}  // namespace sb
