#include "diagnose/json_strings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"

namespace sb {

std::string valid_utf8(std::string_view text) {
  return Json::parse(dump(Json(text)));
}

std::string json_strings(std::span<const std::string> texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), json_string);
  return fmt::format("[{}]", join(quoted, ", "));
}

std::string json_string(std::string_view text) {
  return dump(Json(text));
}

}  // namespace sb
