#include "run/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/config.hpp"
#include "core/text.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

struct Candidate {
  Step step;
  double seconds = 0;
  double defect_percent = 0;
  std::set<int> faults_found;
};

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
