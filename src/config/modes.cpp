#include <algorithm>

#include "config/entry.hpp"
#include "config/hosts.hpp"
#include "core/launch.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr int rank_limit = 1024;

void read_topology(const yaml::Node& node, Pattern& pattern) {
  constexpr int most_hops = 64;
  pattern.ibnetdiscover = node.at("ibnetdiscover").text();
  pattern.ibstat = node.find("ibstat") != nullptr ? node.at("ibstat").text() : "";
  if (const yaml::Node* least = node.find("min_dist")) {
    pattern.min_distance = static_cast<int>(least->integer(0, most_hops));
  }
  if (const yaml::Node* most = node.find("max_dist")) {
    pattern.max_distance = static_cast<int>(most->integer(1, most_hops));
  }
  if (pattern.min_distance > pattern.max_distance) {
    node.fail("min_dist is above max_dist");
  }
}

Pattern read_pattern(const yaml::Node& node) {
  node.allow_only({"type", "batch", "ibstat", "ibnetdiscover", "min_dist", "max_dist", "mpi_pattern"});
  const std::vector<std::string> types(pattern_names.begin(), pattern_names.end());
  const yaml::Node& type = node.at("type");
  const auto found = std::ranges::find(types, type.text());
  if (found == types.end()) {
    type.fail(unknown_name("pattern", type.text(), types));
  }
  Pattern pattern{.type = static_cast<PatternType>(found - types.begin())};
  if (pattern.type == PatternType::KBatch) {
    pattern.batch = static_cast<int>(node.at("batch").integer(1, host_limit));
  } else if (pattern.type == PatternType::TopoAware) {
    read_topology(node, pattern);
  }
  return pattern;
}

void read_grouping(const yaml::Node& mode, Step& step) {
  const yaml::Node* node_num = mode.find("node_num");
  const bool all_hosts = node_num == nullptr || node_num->text() == "all";
  const int hosts = all_hosts ? 0 : static_cast<int>(node_num->integer(1, host_limit));
  step.grouping = hosts == 1 ? Grouping::WithinHost : Grouping::AcrossHosts;
  if (const yaml::Node* pattern = mode.find("pattern")) {
    step.grouping = Grouping::AcrossHosts;
    step.pattern = read_pattern(*pattern);
  } else if (hosts > 1) {
    step.pattern = {.type = PatternType::KBatch, .batch = hosts, .numbered = false};
  }
}

/// Finds mistakes in `env` or `prefix` now, by working them out for one rank.
void try_launch(const yaml::Node& node, Step step) {
  located(node.location, node.key, [&] { resolve_launch({.step = std::move(step)}, {}); });
}

/// Only GPCNeT's data travels through MPI, in a job that sb starts by its own means.
void add_transport_settings(const yaml::Node& mca, Step& step) {
  static const Regex about_starting("^(plm|routed|oob|orte)(_|$)");
  for (const auto& [name, value] : read_env(&mca)) {
    if (!about_starting.search(name)) {
      step.env.emplace_back("OMPI_MCA_" + name, value);
    }
  }
}

}  // namespace

Assignments read_env(const yaml::Node* env) {
  Assignments assignments;
  for (const yaml::Node& variable : env != nullptr ? env->members() : std::vector<yaml::Node>{}) {
    if (!is_variable_name(variable.key)) {
      variable.fail("is no name for an environment variable");
    }
    // Null forwards the variable, which workers inherit anyway.
    if (variable.kind != yaml::Kind::Null) {
      assignments.emplace_back(variable.key, variable.text());
      try_launch(variable, {.env = {assignments.back()}});
    }
  }
  return assignments;
}

void apply_mode(const yaml::Node& mode, Step& step) {
  mode.allow_only({"name", "proc_num", "node_num", "prefix", "parallel", "env", "mca", "pattern"});
  const yaml::Node& name = mode.at("name");
  const std::vector<std::string> names = {"local", "mpi", "torch.distributed"};
  if (!contains(names, name.text())) {
    name.fail(unknown_name("mode", name.text(), names));
  }

  const bool parallel = mode.find("parallel") == nullptr || mode.at("parallel").flag();
  if (name.text() == "local") {
    // SuperBench hands this one the run's hosts in a file.
    const bool needs_all_hosts = step.benchmark == "tcp-connectivity" && !step.arguments.contains("hostfile");
    step.grouping = needs_all_hosts ? Grouping::AcrossHosts : Grouping::None;
    step.ranks_per_host = 1;
    step.parallel = parallel;
  } else {
    read_grouping(mode, step);
    step.ranks_per_host = name.text() == "mpi" ? std::nullopt : std::optional(8);
    step.parallel = true;
  }
  if (const yaml::Node* proc_num = mode.find("proc_num")) {
    step.ranks_per_host = static_cast<int>(proc_num->integer(1, rank_limit));
  }
  if (const yaml::Node* mca = mode.find("mca"); mca != nullptr && step.benchmark.starts_with("gpcnet-")) {
    add_transport_settings(*mca, step);
  }
  std::ranges::move(read_env(mode.find("env")), std::back_inserter(step.env));
  if (const yaml::Node* prefix = mode.find("prefix")) {
    step.prefix = prefix->text();
    try_launch(*prefix, step);
  }
}

}  // namespace sb
