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

constexpr std::size_t entry_limit = 1000;
constexpr std::size_t secret_limit = 1000;

/// Who chose the entries that are switched on.
enum class Author { User, Sb };

std::optional<Monitor> read_monitor(const yaml::Node* written) {
  const yaml::Node node = written != nullptr ? *written : yaml::Node{};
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
  if (secrets.count() > secret_limit) {
    node.fail(fmt::format("the config has more than the limit of {} secrets", secret_limit));
  }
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

/// SuperBench ignores unknown keys, so people keep their anchors under them.
void allow_anchors_and(std::initializer_list<std::string> keys, const yaml::Node& node, Config& config) {
  for (const yaml::Node& member : node.members()) {
    if (contains(keys, member.key)) {
      continue;
    }
    if (!member.has_anchor) {
      throw InputError(member.location, unknown_name("key", member.key, keys));
    }
    config.warnings.push_back(
        fmt::format("{}: only the anchors under '{}' are used", to_string(member.location), member.key));
  }
}

void warn_of_mistakes(const yaml::Node& entry, PlanSize& size, Config& config) {
  try {
    read_entry(entry, size);
  } catch (const InputError& error) {
    config.warnings.push_back(fmt::format("{} (the entry is switched off)", error.what()));
    return;
  }
  if (entry.overridden) {
    config.warnings.push_back(fmt::format("{}: this makes a new entry '{}', which is switched off",
                                          to_string(entry.location), entry.key));
  }
}

void read_entries(const yaml::Node& superbench, Author author, Config& config) {
  const yaml::Node& benchmarks = superbench.at("benchmarks");
  if (benchmarks.members().size() > entry_limit) {
    benchmarks.fail(fmt::format("has more than the limit of {} entries", entry_limit));
  }
  const auto selection = read_selection(superbench.find("enable"), benchmarks);
  Step common{.monitor = read_monitor(superbench.find("monitor"))};
  add_env(superbench.find("env"), common);
  PlanSize size;
  for (const yaml::Node& entry : benchmarks.members()) {
    check_entry_keys(entry);
    if (selection ? !selection->contains(entry.key) : !is_enabled(entry)) {
      warn_of_mistakes(entry, size, config);
      continue;
    }
    // Switching a benchmark on by an override is asking for it.
    const bool asked_for = author == Author::User || (selection ? superbench : entry).at("enable").overridden;
    for (Step& step : read_entry(entry, size)) {
      size.add(common.env, entry.location);
      step.env.insert(step.env.begin(), common.env.begin(), common.env.end());
      step.monitor = common.monitor;
      step.optional = !asked_for;
      config.plan.steps.push_back(std::move(step));
    }
  }
  if (config.plan.steps.empty() && !selection) {
    benchmarks.fail("none is switched on; give one 'enable: true', or list it under superbench.enable");
  }
}

Config config_of(yaml::Node root, std::span<const std::string> overrides, Author author) {
  Config config;
  for (const std::string& assignment : overrides) {
    if (!yaml::apply_override(root, assignment)) {
      config.warnings.push_back(
          fmt::format("-C {}: nothing in the config has this path", split(assignment, '=').front()));
    }
  }
  yaml::resolve_references(root);
  allow_anchors_and({"version", "superbench"}, root, config);
  const yaml::Node& superbench = root.at("superbench");
  allow_anchors_and({"enable", "monitor", "env", "var", "benchmarks"}, superbench, config);
  read_entries(superbench, author, config);

  note_secrets(root, config.secrets);
  mask_secrets(root, config.secrets);
  for (std::string& warning : config.warnings) {
    warning = config.secrets.masked(std::move(warning));
  }
  config.resolved_text = yaml::to_text(root);
  return config;
}

}  // namespace

Config read_config(yaml::Node root, std::span<const std::string> overrides) {
  return config_of(std::move(root), overrides, Author::User);
}

void put_joint_steps_last(Plan& plan) {
  std::vector<Step> joint;
  for (Step& step : std::exchange(plan.steps, {})) {
    (step.grouping == Grouping::AcrossHosts ? joint : plan.steps).push_back(std::move(step));
  }
  std::ranges::move(joint, std::back_inserter(plan.steps));
}

Config read_built_in_suite(std::string_view name, std::span<const std::string> overrides) {
  Config config =
      config_of(yaml::load(os::built_in_config(fmt::format("{}.yaml", name))), overrides, Author::Sb);
  config.plan.screens_hosts = true;
  put_joint_steps_last(config.plan);
  return config;
}

}  // namespace sb
