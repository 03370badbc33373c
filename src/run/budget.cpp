#include "run/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "config/config.hpp"
#include "core/codec.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "diagnose/input/load.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

struct Candidate {
  Step step;
  double seconds = 0;
  double defect_percent = 0;
  std::set<int> faults_found;
};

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

double asked_seconds(const Step& step) {
  const auto number = [&](const char* name, double fallback) {
    const auto found = step.arguments.find(name);
    return found == step.arguments.end() ? fallback : parse_real(found->second.front());
  };
  return std::max(number("duration", 0), number("time", 0)) * number("run_count", 1);
}

std::vector<Candidate> candidates_of(std::vector<Step> steps, const Experience& experience) {
  const yaml::Node table = yaml::load(os::built_in_config("budget.yaml"));
  std::map<std::string, int> uses;
  std::vector<Candidate> candidates;
  for (Step& step : steps) {
    const yaml::Node* own = table.at("benchmarks").find(step.benchmark);
    const yaml::Node& entry = own != nullptr ? *own : table.at("others");
    constexpr double shortest = 0.01;
    const double guess = std::max(entry.at("seconds").real(), asked_seconds(step));
    const auto timed = experience.seconds.find(step.name);
    const auto found = experience.faults_found.find(step.name);
    Candidate candidate{
        .seconds = std::max(shortest, timed != experience.seconds.end()
                                          ? timed->second
                                          : std::min(guess, step.timeout_seconds.value_or(guess))),
        // A benchmark's second entry mostly finds what its first does.
        .defect_percent = entry.at("defect_percent").real() / ++uses[step.benchmark],
        .faults_found = found != experience.faults_found.end() ? found->second : std::set<int>{}};
    candidate.step = std::move(step);
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace

Seconds parse_duration(std::string_view text) {
  const std::map<std::string_view, double> units = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto unit = units.find(trim(text.substr(unit_start)));
  constexpr double longest = 1e6;
  const double seconds =
      unit_start > 0 && unit != units.end() ? parse_real(text.substr(0, unit_start)) * unit->second : 0;
  if (seconds <= 0 || seconds > longest) {
    throw InputError(fmt::format("'{}' is not a time such as 60s, 2m or 1h", text));
  }
  return Seconds(seconds);
}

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

void fit_to_budget(Plan& plan, Seconds budget, const Experience& experience) {
  const double usable = (budget - winding_up_time(plan.hosts.size())).count();
  if (usable <= 0) {
    throw InputError(
        fmt::format("--budget: {} s leave no time to measure, since ending a run takes up to {:.1f} s",
                    budget.count(), winding_up_time(plan.hosts.size()).count()));
  }
  plan.budget_seconds = budget.count();
  std::vector<Candidate> candidates = candidates_of(std::exchange(plan.steps, {}), experience);
  // Steps across hosts run last, so lesser steps must leave them their time.
  double reserved = 0;
  while (!candidates.empty()) {
    const auto best = std::ranges::max_element(candidates, {}, [](const Candidate& candidate) {
      return std::pair(candidate.faults_found.size() / candidate.seconds,
                       candidate.defect_percent / candidate.seconds);
    });
    Candidate chosen = std::move(*best);
    candidates.erase(best);
    const bool is_joint = chosen.step.grouping == Grouping::AcrossHosts;
    chosen.step.needed_seconds = chosen.seconds + (is_joint ? 0 : reserved);
    plan.steps.push_back(std::move(chosen.step));
    if (reserved + chosen.seconds > usable) {
      continue;
    }
    reserved += is_joint ? chosen.seconds : 0;
    for (Candidate& other : candidates) {
      std::erase_if(other.faults_found, [&](int fault) { return chosen.faults_found.contains(fault); });
    }
  }
  put_joint_steps_last(plan);
}

Seconds winding_up_time(std::size_t hosts) {
  // A process that ignores SIGTERM is killed after a second, and so is an mpirun that has lost a host.
  return Seconds(hosts == 1 ? 1.5 : 3.5) + Seconds(0.002) * hosts;
}

}  // namespace sb
