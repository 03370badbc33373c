#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "config/yaml.hpp"
#include "core/plan.hpp"
#include "core/secrets.hpp"

namespace sb {

struct Config {
  /// Without hosts.
  Plan plan;
  /// Mistakes that leave the plan as it is, such as those in entries that are switched off.
  std::vector<std::string> warnings;
  Secrets secrets;
  /// The config as it was understood, with its secrets masked.
  std::string resolved_text;
};

/// Checks the whole config and expands it into steps. Throws InputError.
Config read_config(yaml::Node root, std::span<const std::string> overrides = {});

/// Keeps the order among the steps across hosts, and among the others.
void put_joint_steps_last(Plan& plan);

/// A suite from configs/. Its steps leave out what the hardware lacks, unless an override switches them on.
Config read_built_in_suite(std::string_view name, std::span<const std::string> overrides = {});

}  // namespace sb
