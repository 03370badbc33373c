#pragma once

#include <array>
#include <vector>

#include "config/yaml.hpp"
#include "core/plan.hpp"

// One entry under `superbench.benchmarks`. Everything here throws InputError.
namespace sb {

/// In the order of PatternType.
inline constexpr std::array pattern_names = {"all-nodes", "pair-wise", "k-batch", "topo-aware"};

/// Also checks the entry's keys, since a misspelt `enable` would switch it off unnoticed.
bool is_enabled(const yaml::Node& entry);

/// A step for each framework, model and mode. `env` is that of the whole config.
std::vector<Step> read_entry(const yaml::Node& entry, const Assignments& env);

/// Sets what holds for a step of this benchmark when no mode says otherwise.
void take_defaults(const Descriptor& benchmark, Step& step);

Assignments read_env(const yaml::Node* env);

/// Sets what one item of `modes` says: ranks, grouping, prefix and environment.
void apply_mode(const yaml::Node& mode, Step& step);

}  // namespace sb
