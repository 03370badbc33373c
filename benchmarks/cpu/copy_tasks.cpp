#include "benchmarks/cpu/copy_tasks.hpp"

#include <fmt/core.h>

#include <limits>
#include <map>

#include "benchmarks/cpu/numa_memory.hpp"
#include "benchmarks/parameters.hpp"
#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

CopyTask read_task(const yaml::Node& entry) {
  entry.allow_only({"affinity", "task"});
  const yaml::Node& affinity = entry.at("affinity");
  affinity.allow_only({"node", "nnode_src", "nnode_dst"});
  const auto node = [&](const char* key) {
    return static_cast<int>(affinity.at(key).integer(0, numa_node_limit));
  };
  const yaml::Node& work = entry.at("task");
  work.allow_only({"size", "iterations", "batching"});

  CopyTask task{node("node"), node("nnode_src"), node("nnode_dst"),
                work.at("size").integer(1, buffer_size_limit)};
  if (const yaml::Node* iterations = work.find("iterations")) {
    task.iterations = iterations->integer(1, std::numeric_limits<std::int32_t>::max());
  }
  if (const yaml::Node* batching = work.find("batching")) {
    batching->allow_only({"batch_size", "batch_submit"});
    task.batch_size = batching->at("batch_size").integer(0, batch_size_limit);
    task.batch_submit = batching->at("batch_submit").flag();
  }
  return task;
}

/// JSON is YAML, whose reader knows the line of each value.
CopyPlan read_descriptor(const std::string& file_or_text) {
  const yaml::Node root = trim(file_or_text).starts_with('{') ? yaml::parse(file_or_text, "descriptor")
                                                              : yaml::load(file_or_text);
  root.allow_only({"count", "path", "list"});
  CopyPlan plan;
  if (const yaml::Node* path = root.find("path")) {
    path->choice("path", {"sw", "hw", "auto"});
    plan.path = path->text();
  }
  const std::vector<yaml::Node> entries = root.at("list").items();
  if (entries.empty() || entries.size() > copy_task_limit) {
    root.at("list").fail(fmt::format("needs 1 to {} tasks", copy_task_limit));
  }
  if (const yaml::Node* count = root.find("count");
      count != nullptr && count->integer(0, copy_task_limit) != std::ssize(entries)) {
    count->fail(fmt::format("is {}, but the list has {}", count->text(), counted(entries.size(), "task")));
  }
  std::ranges::transform(entries, std::back_inserter(plan.tasks), read_task);
  return plan;
}

CopyPlan read_parameters(const Arguments& arguments, const os::Topology& topology) {
  const std::vector<int> ring = topology.memory_nodes();
  CopyPlan plan;
  plan.tasks.resize(arguments.given("src_node") ? listed_task_count(arguments) : ring.size());
  for (std::size_t index = 0; index < plan.tasks.size(); ++index) {
    const auto item = [&](const char* name) {
      const std::vector<std::int64_t> items = arguments.integers(name);
      return items.empty() ? std::nullopt : std::optional(items[index % items.size()]);
    };
    const auto source = static_cast<int>(item("src_node").value_or(ring[index % ring.size()]));
    const std::vector<std::string> submits = arguments.texts("batch_submit");
    plan.tasks[index] = {
        .cpu_node = static_cast<int>(item("cpu_node").value_or(topology.nearest_cpu_node(source))),
        .source_node = source,
        .destination_node = static_cast<int>(item("dst_node").value_or(ring[(index + 1) % ring.size()])),
        .bytes = *item("size"),
        .iterations = item("iterations"),
        .batch_size = *item("batch_size"),
        .batch_submit = parse_flag(submits[index % submits.size()])};
  }
  return plan;
}

}  // namespace

CopyPlan plan_copies(const Arguments& arguments, const os::Topology& topology) {
  CopyPlan plan = arguments.given("descriptor") ? read_descriptor(arguments.text("descriptor"))
                                                : read_parameters(arguments, topology);
  if (arguments.given("path")) {
    plan.path = arguments.text("path");
  }
  std::map<int, int> tasks_on_cpu;
  for (CopyTask& task : plan.tasks) {
    task.batch_size = std::max<std::int64_t>(1, task.batch_size);
    task.cpu = std::ranges::min(cores_of(topology, {&task.cpu_node, 1}), {},
                                [&](int cpu) { return tasks_on_cpu[cpu]; });
    ++tasks_on_cpu[task.cpu];
  }
  return plan;
}

}  // namespace sb
