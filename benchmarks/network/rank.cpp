#include "benchmarks/network/rank.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"

namespace sb::network {
namespace {

Variables variables_of(const Context& context) {
  Variables variables = context.variables();
  variables.emplace("LOCAL_RANK", std::to_string(context.position().local_rank));
  variables.merge(os::environment());
  return variables;
}

}  // namespace

std::string expand_for_rank(const Context& context, std::string_view parameter) {
  return expand(context.arguments().text(parameter), variables_of(context));
}

std::string pattern_place(const Context& context) {
  const std::optional<int> group = context.position().pattern_group;
  return group ? fmt::format("{}_{}:", context.task().id.round, *group) : "";
}

std::optional<std::string> item_for_rank(const Context& context, const std::string& variable) {
  const std::string list = variables_of(context)[variable];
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

}  // namespace sb::network
