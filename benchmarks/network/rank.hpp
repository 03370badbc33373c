#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worker/context.hpp"

// What differs from rank to rank.
namespace sb::network {

/// A parameter with `$LOCAL_RANK` and its kin filled in.
std::string expand_for_rank(const Context& context, std::string_view parameter);

/// This rank's item of a variable such as IB_DEVICES=0,2,4,6; unset if the variable is. Throws InputError.
std::optional<std::string> item_for_rank(const Context& context, const std::string& variable);

/// What goes into metric names under a mode's pattern, so that its rounds do not collide: `2_0:`.
std::string pattern_place(const Context& context);

}  // namespace sb::network
