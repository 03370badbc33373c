#include "run/history.hpp"

#include <algorithm>
#include <fstream>

#include "core/codec.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/input/load.hpp"

namespace sb {
namespace {

void note_faults(const Fleet& fleet, const Standards& standards, int first_number, Experience& experience) {
  for (const Finding& finding : diagnose(fleet, standards).findings) {
    if (!finding.node || finding.problem.severity != Severity::Fault) {
      continue;
    }
    for (const int column : finding.columns) {
      experience.faults_found[fleet.columns[column].meaning.step].insert(first_number + *finding.node);
    }
    for (const TaskRecord& task : fleet.nodes[*finding.node].tasks) {
      // The search for culprits names its step first. A lost node would have been lost in any step.
      if ((is_fault(task.outcome) && task.outcome != Outcome::NodeLost) ||
          finding.problem.text.starts_with(task.step->name + ' ')) {
        experience.faults_found[task.step->name].insert(first_number + *finding.node);
      }
    }
  }
}

/// From the first rank's start to the last one's end, on each node.
void note_times(const std::filesystem::path& folder, const Plan& plan,
                std::map<std::string, std::vector<double>>& times) {
  std::ifstream file(folder / "nodes.jsonl");
  for (std::string line; std::getline(file, line);) {
    std::map<int, Interval> spans;
    for (const Result& result :
         trim(line).empty() ? std::vector<Result>{} : decode<NodeRecord>(line).results) {
      if (result.outcome == Outcome::Passed) {
        Interval& span =
            spans.emplace(result.task.step, Interval{result.started, result.ended}).first->second;
        span = {std::min(span.low, result.started), std::max(span.high, result.ended)};
      }
    }
    for (const auto& [step, span] : spans) {
      times[plan.steps.at(step).name].push_back(span.high - span.low);
    }
  }
}

}  // namespace

Experience read_history(std::span<const std::string> folders, const Standards& standards) {
  Experience experience;
  std::map<std::string, std::vector<double>> times;
  int nodes = 0;
  for (const std::string& folder : folders) {
    const Fleet fleet = load_fleet({&folder, 1});
    note_faults(fleet, standards, nodes, experience);
    nodes += fleet.node_count();
    if (!fleet.nodes.empty() && fleet.nodes.front().plan) {
      note_times(folder, *fleet.nodes.front().plan, times);
    }
  }
  for (const auto& [name, seconds] : times) {
    constexpr double margin = 1.1;
    experience.seconds[name] = margin * quantile(seconds, 0.9);
  }
  return experience;
}

}  // namespace sb
