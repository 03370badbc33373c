#include "benchmarks/library/library_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace sb {

yaml::Node parse_case(std::string_view text) {
  return yaml::parse(std::string(text), "the case");
}

std::string case_name(const yaml::Node& node) {
  std::map<std::string, std::string> values;
  for (const yaml::Node& member : node.members()) {
    values[member.key] =
        member.kind == yaml::Kind::List ? '[' + join(member.texts(), "_") + ']' : member.text();
  }
  std::string name = "name_" + values.extract("name").mapped();
  for (const auto& [key, value] : values) {
    name += fmt::format("_{}_{}", key, value);
  }
  return lower_case(name);
}

}  // namespace sb
