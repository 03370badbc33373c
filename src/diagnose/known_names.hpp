#pragma once

#include <string_view>

#include "diagnose/meaning.hpp"

namespace sb {

/// What is known of a kind of metric beside its descriptor, or where it has none.
struct KnownName {
  /// Searched for in `{benchmark}/{metric}`, in lower case.
  std::string_view pattern;
  std::string_view subject;
  std::string_view advice;
  std::string_view unit;
  /// Neither leaves it to the words in the name.
  Better better = Better::Neither;
  /// What a rank stands for.
  Part::Kind rank = Part::Kind::Gpu;
  double scatter = usual_scatter::steady;
};

/// Each takes `{benchmark}/{metric}` in lower case.
const KnownName& known_name(std::string_view name);
Role role_by_name(std::string_view name);
Better direction_by_name(std::string_view name);

}  // namespace sb
