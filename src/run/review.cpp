#include "run/review.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/host_groups.hpp"
#include "diagnose/input/evidence.hpp"
#include "run/summary.hpp"

namespace sb {
namespace {

/// A figure that is further off than this is no accident.
constexpr double borderline_share = 0.25;
/// A measurement as long as this has outlasted any passing disturbance.
constexpr double longest_repeated_seconds = 300;

Fleet fleet_of(const Plan& plan, std::span<const NodeRecord> nodes, const std::filesystem::path& journal) {
  const auto shared_plan = std::make_shared<const Plan>(plan);
  Fleet fleet;
  std::vector<int> positions;
  for (const NodeRecord& record : nodes) {
    positions.push_back(add_to_fleet(fleet, record, shared_plan));
  }
  read_journal_evidence(journal, plan, positions, fleet);
  mark_group_figures(fleet);
  return fleet;
}

/// A failure check faults every node for a step that is still to come. Failed steps are findings without it.
Standards without_failure_checks(Standards standards) {
  for (Rule& rule : standards.rules) {
    if (rule.function == Rule::Function::FailureCheck) {
      rule.patterns.clear();
    }
  }
  return standards;
}

bool is_borderline(const Deviation& deviation, const Column& column) {
  using enum Deviation::Kind;
  if (column.meaning.role != Role::Figure || !deviation.counts) {
    return false;
  }
  // A rule need not say what it expects.
  const bool is_far = std::abs(column.at(deviation.node) / deviation.expected - 1) > borderline_share;
  return deviation.kind == Unsure || deviation.kind == Stalls ||
         ((deviation.kind == Slow || deviation.kind == BrokeRule) && !is_far);
}

/// The step that gave the figure, if all of it passed and it is short enough to be run again.
std::optional<int> step_to_repeat(const Plan& plan, const NodeRecord& node, const Meaning& meaning) {
  const auto source = std::ranges::find_if(node.results, [&](const Result& result) {
    return plan.steps[result.task.step].name == meaning.step &&
           result.task.rank == meaning.rank.value_or(result.task.rank);
  });
  const auto rules_it_out = [&](const Result& result) {
    return result.task.step == source->task.step &&
           (result.outcome != Outcome::Passed || result.ended - result.started > longest_repeated_seconds);
  };
  if (source == node.results.end() || plan.steps[source->task.step].grouping == Grouping::AcrossHosts ||
      std::ranges::any_of(node.results, rules_it_out)) {
    return std::nullopt;
  }
  return source->task.step;
}

}  // namespace

int add_to_fleet(Fleet& fleet, const NodeRecord& record, const std::shared_ptr<const Plan>& plan) {
  const int node = fleet.add_node(record.node, "");
  for (const auto& [name, value] : summarize(*plan, record.results)) {
    fleet.set(node, fleet.column_named(name), value);
  }
  fleet.nodes[node].take_record(record, plan);
  return node;
}

Review review(const Plan& plan, std::span<const NodeRecord> nodes, const std::filesystem::path& journal,
              const Standards& standards) {
  const Fleet fleet = fleet_of(plan, nodes, journal);
  const Diagnosis diagnosis = diagnose(fleet, without_failure_checks(standards));
  Review review;
  for (const Deviation& deviation : diagnosis.deviations) {
    if (deviation.column && is_borderline(deviation, fleet.columns[*deviation.column])) {
      if (const auto step =
              step_to_repeat(plan, nodes[deviation.node], fleet.columns[*deviation.column].meaning)) {
        review.borderline.emplace(deviation.node, *step);
      }
    }
  }
  std::set<std::string_view> faulted_steps;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.node && finding.problem.severity == Severity::Fault) {
      review.faulty_hosts.insert(*finding.node);
    }
    // A finding that names its host already needs no search.
    if (finding.problem.severity != Severity::Note && !finding.columns.empty() &&
        fleet.columns[finding.columns.front()].meaning.of_group) {
      faulted_steps.insert(fleet.columns[finding.columns.front()].meaning.step);
    }
  }
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    if (plan.steps[step].grouping == Grouping::AcrossHosts && faulted_steps.contains(plan.steps[step].name)) {
      review.slow_joint_steps.insert(step);
    }
  }
  return review;
}

}  // namespace sb
