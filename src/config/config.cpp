#include "config/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "config/entry.hpp"
#include "core/text.hpp"
#include "os/install_tree.hpp"

namespace sb {
namespace {

constexpr std::size_t step_limit = 10'000;

std::optional<Monitor> read_monitor(const yaml::Node& node) {
  node.allow_only({"enable", "sample_duration", "sample_interval"});
  Monitor monitor;
  for (const auto& [key, seconds] : {std::pair{"sample_duration", &monitor.sample_duration},
                                     {"sample_interval", &monitor.sample_interval}}) {
    constexpr int day = 86400;
    if (const yaml::Node* value = node.find(key); value != nullptr && value->integer(0, day) > 0) {
      *seconds = static_cast<int>(value->integer(0, day));
    }
  }
  return node.find("enable") != nullptr && node.at("enable").flag() ? std::optional(monitor) : std::nullopt;
}

/// The entries that `enable` names; unset where it leaves the choice to each entry.
std::optional<std::set<std::string>> read_selection(const yaml::Node* enable, const yaml::Node& benchmarks) {
  if (enable == nullptr || enable->items().empty() ||
      (enable->kind == yaml::Kind::Scalar && enable->scalar.empty())) {
    return std::nullopt;
  }
  std::set<std::string> defined;
  for (const yaml::Node& entry : benchmarks.members()) {
    defined.insert(entry.key);
  }
  std::set<std::string> selected;
  for (const yaml::Node& item : enable->items()) {
    if (defined.contains(item.text())) {
      selected.insert(item.text());
    } else if (item.text() != "none") {
      item.fail(
          unknown_name("entry of 'benchmarks'", item.text(), std::vector(defined.begin(), defined.end())));
    }
  }
  return selected;
}

void note_secrets(const yaml::Node& node, Secrets& secrets) {
  secrets.note(node.key, node.scalar);
  secrets.note_assignments(node.scalar);
  for (const yaml::Node& child : node.children) {
    note_secrets(child, secrets);
  }
}

void mask_secrets(yaml::Node& node, const Secrets& secrets) {
  node.scalar = secrets.masked(std::move(node.scalar));
  for (yaml::Node& child : node.children) {
    mask_secrets(child, secrets);
  }
}

void read_entries(const yaml::Node& superbench, Config& config) {
  const yaml::Node& benchmarks = superbench.at("benchmarks");
  const auto selection = read_selection(superbench.find("enable"), benchmarks);
  const Assignments env = read_env(superbench.find("env"));
  for (const yaml::Node& entry : benchmarks.members()) {
    const bool says_enable = is_enabled(entry);
    if (selection ? selection->contains(entry.key) : says_enable) {
      std::ranges::move(read_entry(entry, env), std::back_inserter(config.plan.steps));
      if (config.plan.steps.size() > step_limit) {
        entry.fail(fmt::format("the config has more than {} steps", step_limit));
      }
      continue;
    }
    try {
      read_entry(entry, env);
    } catch (const InputError& error) {
      config.warnings.push_back(fmt::format("{} (the entry is switched off)", error.what()));
    }
  }
  if (config.plan.steps.empty() && !selection) {
    benchmarks.fail("none is switched on; give one 'enable: true', or list it under superbench.enable");
  }
}

}  // namespace

Config read_config(yaml::Node root, std::span<const std::string> overrides) {
  for (const std::string& assignment : overrides) {
    yaml::apply_override(root, assignment);
  }
  yaml::resolve_references(root);
  root.allow_only({"version", "superbench"});
  const yaml::Node& superbench = root.at("superbench");
  superbench.allow_only({"enable", "monitor", "env", "var", "benchmarks"});

  Config config;
  const auto monitor =
      superbench.find("monitor") != nullptr ? read_monitor(superbench.at("monitor")) : std::nullopt;
  read_entries(superbench, config);
  for (Step& step : config.plan.steps) {
    step.monitor = monitor;
  }
  note_secrets(root, config.secrets);
  mask_secrets(root, config.secrets);
  config.resolved_text = yaml::to_text(root);
  return config;
}

void put_joint_steps_last(Plan& plan) {
  std::vector<Step> joint;
  for (Step& step : std::exchange(plan.steps, {})) {
    (step.grouping == Grouping::AcrossHosts ? joint : plan.steps).push_back(std::move(step));
  }
  std::ranges::move(joint, std::back_inserter(plan.steps));
}

Config read_built_in_suite(std::string_view name, std::span<const std::string> overrides) {
  Config config = read_config(yaml::load(os::built_in_config(fmt::format("{}.yaml", name))), overrides);
  // Naming a benchmark in `enable` is asking for it.
  const bool chosen_by_user = std::ranges::any_of(
      overrides, [](const std::string& assignment) { return assignment.starts_with("superbench.enable="); });
  for (Step& step : config.plan.steps) {
    step.optional = !chosen_by_user;
  }
  config.plan.screens_hosts = true;
  put_joint_steps_last(config.plan);
  return config;
}

}  // namespace sb
