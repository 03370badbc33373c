#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "config/entry.hpp"
#include "config/hosts.hpp"
#include "core/launch.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

constexpr int rank_limit = 1024;
constexpr int usual_gpu_count = 8;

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
  const yaml::Node& type = node.at("type");
  Pattern pattern{
      .type = static_cast<PatternType>(type.choice("pattern", {pattern_names.begin(), pattern_names.end()}))};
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

/// Stands in for the variables that `text` may take from its host.
void add_stand_ins(const std::string& text, Variables& inherited) {
  static const Regex name("[A-Za-z_][A-Za-z0-9_]*");
  std::string_view rest = std::string_view(text).substr(std::min(text.find('$'), text.size()));
  while (const auto found = name.search(rest)) {
    inherited.emplace(found->front(), "1");
    rest = {found->front().end(), rest.end()};
  }
}

/// Finds mistakes in `env` or `prefix` now, by working them out for the first and the last rank.
void try_launch(const yaml::Node& node, const Step& step) {
  Variables inherited;
  add_stand_ins(step.prefix, inherited);
  for (const auto& [name, value] : step.env) {
    add_stand_ins(value, inherited);
  }
  const int ranks = step.ranks_per_host.value_or(usual_gpu_count);
  Task task{.step = {.grouping = step.grouping, .prefix = step.prefix, .env = step.env}};
  for (const int rank : {0, ranks - 1}) {
    task.position = {.local_rank = rank, .local_size = ranks, .group_rank = rank, .group_size = ranks};
    located(node.location, node.key, [&] { resolve_launch(task, inherited); });
  }
}

bool spans_hosts_even_when_local(const Step& step) {
  const std::string parameter =
      step.unavailable.empty() ? benchmark_named(step.benchmark).local_mode_spans_hosts_unless : "";
  return !parameter.empty() && !step.arguments.contains(parameter);
}

bool takes_mca(const Step& step) {
  return step.unavailable.empty() && benchmark_named(step.benchmark).takes_mca;
}

/// sb starts the benchmark's MPI job by its own means.
void add_transport_settings(yaml::Node mca, Step& step) {
  static const Regex about_starting("^(plm|routed|oob|orte)(_|$)");
  std::erase_if(mca.children, [](const yaml::Node& setting) { return about_starting.matches(setting.key); });
  for (yaml::Node& setting : mca.children) {
    setting.key.insert(0, "OMPI_MCA_");
  }
  add_env(&mca, step);
}

}  // namespace

void add_env(const yaml::Node* env, Step& step) {
  if (env == nullptr) {
    return;
  }
  for (const yaml::Node& variable : env->members()) {
    if (!is_variable_name(variable.key)) {
      variable.fail("is no name for an environment variable");
    }
    // Null forwards the variable, which workers inherit anyway.
    if (variable.kind != yaml::Kind::Null) {
      step.env.emplace_back(variable.key, variable.text());
      try_launch(
          variable,
          {.grouping = step.grouping, .ranks_per_host = step.ranks_per_host, .env = {step.env.back()}});
    }
  }
  try_launch(*env, step);
}

void apply_mode(const yaml::Node& mode, Step& step) {
  mode.allow_only({"name", "proc_num", "node_num", "prefix", "parallel", "env", "mca", "pattern"});
  const yaml::Node& name = mode.at("name");
  name.choice("mode", {"local", "mpi", "torch.distributed"});

  const bool parallel = mode.find("parallel") == nullptr || mode.at("parallel").flag();
  if (name.text() == "local") {
    if (const yaml::Node* pattern = mode.find("pattern")) {
      pattern->fail("the ranks of mode 'local' work alone; a pattern needs mode 'mpi'");
    }
    step.grouping = spans_hosts_even_when_local(step) ? Grouping::AcrossHosts : Grouping::None;
    step.ranks_per_host = 1;
    step.parallel = parallel;
  } else {
    read_grouping(mode, step);
    step.ranks_per_host = name.text() == "mpi" ? std::nullopt : std::optional(usual_gpu_count);
    step.parallel = true;
  }
  if (const yaml::Node* proc_num = mode.find("proc_num")) {
    step.ranks_per_host = static_cast<int>(proc_num->integer(1, rank_limit));
  }
  if (const yaml::Node* mca = mode.find("mca"); mca != nullptr && takes_mca(step)) {
    add_transport_settings(*mca, step);
  }
  add_env(mode.find("env"), step);
  if (const yaml::Node* prefix = mode.find("prefix")) {
    step.prefix = prefix->text();
    try_launch(*prefix, step);
  }
}

}  // namespace sb
