#include "diagnose/judge/gaps.hpp"

#include <algorithm>

namespace sb {

bool is_expected_of(const Column& column, std::span<const int> cohort) {
  const auto holders =
      std::ranges::count_if(column.within(cohort), [&](int node) { return !std::isnan(column.at(node)); });
  return 2 * holders > std::ssize(cohort) && !column.meaning.of_group;
}

}  // namespace sb
