#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "worker/context.hpp"

// What differs from rank to rank.
namespace sb {

inline Variables variables_of_rank(const Context& context) {
  Variables variables = context.variables();
  variables.emplace("LOCAL_RANK", std::to_string(context.position().local_rank));
  variables.merge(os::environment());
  return variables;
}

/// A parameter with `$LOCAL_RANK` and its kin filled in.
inline std::string expand_for_rank(const Context& context, std::string_view parameter) {
  return expand(context.arguments().text(parameter), variables_of_rank(context));
}

/// This rank's item of a variable such as IB_DEVICES=0,2,4,6; unset if the variable is. Throws InputError.
inline std::optional<std::string> item_for_rank(const Context& context, const std::string& variable) {
  const std::string list = variables_of_rank(context)[variable];
  if (list.empty()) {
    return std::nullopt;
  }
  const std::vector<std::string> items = split(list, ',');
  const int rank = context.position().local_rank;
  if (rank >= std::ssize(items)) {
    throw InputError(fmt::format("{}={} has no item for rank {}", variable, printable(list), rank));
  }
  return std::string(trim(items[rank]));
}

/// What goes into metric names under a mode's pattern, so that its rounds do not collide: `2_0:`.
inline std::string pattern_place(const Context& context) {
  const std::optional<int> group = context.position().pattern_group;
  return group ? fmt::format("{}_{}:", context.task().id.round, *group) : "";
}

}  // namespace sb
