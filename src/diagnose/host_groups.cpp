#include "diagnose/host_groups.hpp"

#include <algorithm>

#include "diagnose/training/teams.hpp"

namespace sb {

std::vector<int> hosts_behind(const Column& column, const Fleet& fleet) {
  const Meaning& meaning = column.meaning;
  std::vector<int> nodes;
  if (const auto group = fleet.pattern_groups.find(meaning.step + '/' + meaning.pattern_group);
      group != fleet.pattern_groups.end()) {
    for (const std::string& host : group->second) {
      if (const auto node = fleet.find_node(host)) {
        nodes.push_back(*node);
      }
    }
    return nodes;
  }
  // Host names may hold the underscore that also stands between two of them.
  const std::string_view hosts = meaning.hosts;
  for (std::size_t at = hosts.find('_'); at != std::string_view::npos; at = hosts.find('_', at + 1)) {
    const auto first = fleet.find_node(hosts.substr(0, at));
    const auto second = fleet.find_node(hosts.substr(at + 1));
    if (first && second) {
      return {*first, *second};
    }
  }
  if (const auto callee = fleet.find_node(hosts)) {
    nodes.push_back(*callee);
  }
  return nodes;
}

void mark_group_figures(Fleet& fleet) {
  for (Column& column : fleet.columns) {
    const FleetNode& node = fleet.nodes[column.first_node];
    const auto is_across_hosts = [&](const TaskRecord* task) {
      return task->step->grouping == Grouping::AcrossHosts && node.plan->hosts.size() > 1;
    };
    if (!column.meaning.of_group && !column.meaning.is_ranks_own) {
      column.meaning.of_group = std::ranges::any_of(node.tasks_of(column.meaning), is_across_hosts);
    }
  }
  for (const Workload& workload : workloads_of(fleet)) {
    for (const int pace : seems_across_hosts(workload, fleet) ? workload.paces : std::vector<int>{}) {
      fleet.columns[pace].meaning.of_group = true;
    }
  }
}

}  // namespace sb
