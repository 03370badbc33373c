#pragma once

#include <array>
#include <vector>

#include "config/plan_size.hpp"
#include "config/yaml.hpp"
#include "core/plan.hpp"

// One entry under `superbench.benchmarks`. Everything here throws InputError.
namespace sb {

/// In the order of PatternType.
inline constexpr std::array pattern_names = {"all-nodes", "pair-wise", "k-batch", "topo-aware"};

/// For entries that are off too, since a misspelt `enable` would switch one off unnoticed.
void check_entry_keys(const yaml::Node& entry);

bool is_enabled(const yaml::Node& entry);

/// A step for each framework, model and mode.
std::vector<Step> read_entry(const yaml::Node& entry, PlanSize& size);

/// Sets what holds for a step of this benchmark when no mode says otherwise.
void take_defaults(const Descriptor& benchmark, Step& step);

/// `env` may be null.
void add_env(const yaml::Node* env, Step& step);

/// Sets what one item of `modes` says: ranks, grouping, prefix and environment.
void apply_mode(const yaml::Node& mode, Step& step);

}  // namespace sb
