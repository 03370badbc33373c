#include "diagnose/baseline.hpp"

namespace sb {

const Expectation* Baseline::find(const Column& column) const {
  const std::string as_rank_zero = column.name + ":0";
  for (const std::string_view name :
       {std::string_view(column.name), without_rank(column.name), std::string_view(column.meaning.plain_name),
        std::string_view(as_rank_zero)}) {
    if (const auto found = figures.find(name); found != figures.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

}  // namespace sb
