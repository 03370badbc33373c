#include "diagnose/training/teams.hpp"

#include <algorithm>
#include <map>

namespace sb {

std::vector<Workload> workloads_of(const Fleet& fleet) {
  std::map<std::string_view, Workload> by_name;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const std::string_view name = fleet.columns[position].name;
    const Meaning& meaning = fleet.columns[position].meaning;
    const std::string_view workload = name.substr(0, name.rfind("_train_"));
    if (meaning.declared == MetricRole::GroupPace && !meaning.rank) {
      by_name[workload].paces.push_back(position);
      if (meaning.better == Better::Lower) {
        by_name[workload].step_time = position;
      }
    } else if (meaning.declared == MetricRole::OwnWork) {
      by_name[workload].own_work.push_back(position);
    } else if (meaning.declared == MetricRole::Waiting) {
      by_name[workload].waits.push_back(position);
    }
  }
  std::vector<Workload> workloads;
  for (auto& [name, workload] : by_name) {
    if (workload.step_time >= 0 && !workload.own_work.empty()) {
      workloads.push_back(std::move(workload));
    }
  }
  return workloads;
}

std::vector<int> team_of(const Workload& workload, int reporter, const Fleet& fleet) {
  const Meaning& pace = fleet.columns[workload.step_time].meaning;
  if (!pace.of_group) {
    return {reporter};
  }
  if (const auto recorded = fleet.teams.find({pace.step, reporter}); recorded != fleet.teams.end()) {
    return recorded->second;
  }
  std::vector<int> nodes;
  for (int node = 0; node < fleet.node_count(); ++node) {
    const auto took_part = [&](int column) { return !std::isnan(fleet.columns[column].at(node)); };
    if (node == reporter || std::ranges::any_of(workload.own_work, took_part)) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

bool seems_across_hosts(const Workload& workload, const Fleet& fleet) {
  for (const int position : workload.own_work) {
    const Column& work = fleet.columns[position];
    for (int node = work.first_node; work.meaning.rank.value_or(0) == 0 && node < work.end_node(); ++node) {
      const auto is_absent = [&](int pace) { return std::isnan(fleet.columns[pace].at(node)); };
      if (!fleet.nodes[node].plan && !std::isnan(work.at(node)) &&
          std::ranges::all_of(workload.paces, is_absent)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace sb
