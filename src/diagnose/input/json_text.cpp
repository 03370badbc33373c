#include "diagnose/input/json_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

/// Of the string that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
  std::size_t end = 0;
  if (text.front() == '"') {
    for (end = 1; end < text.size() && text[end] != '"';) {
      end += text[end] == '\\' ? 2 : 1;
    }
  }
  return std::min(end + 1, text.size());
}

}  // namespace

std::size_t object_length(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at += token_length(text.substr(at))) {
    depth += text[at] == '{' ? 1 : 0;
    if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

std::string with_quoted_constants(std::string_view text) {
  std::string quoted;
  while (!text.empty()) {
    std::string_view token = text.substr(0, token_length(text));
    std::string_view written = token;
    for (const std::string_view constant : {"NaN", "Infinity", "-Infinity"}) {
      if (text.starts_with(constant)) {
        token = constant;
        written = R"("NaN")";
      }
    }
    quoted += written;
    text.remove_prefix(token.size());
  }
  return quoted;
}

void fail_on_syntax(std::string_view text, Location start) {
  constexpr int deepest = 64;
  std::string cause = "holds a number that is out of range";
  try {
    std::ignore = Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
      if (depth > deepest) {
        throw InputError(start, fmt::format("is nested deeper than the limit of {}", deepest));
      }
      return false;
    });
  } catch (const Json::parse_error& error) {
    start.line += static_cast<int>(std::ranges::count(trim(text).substr(0, error.byte - 1), '\n'));
    const std::string_view told = error.what();
    cause = error.byte > text.size()
                ? "is cut off: the object does not end"
                : fmt::format("is not valid JSON: {:.160}", told.substr(told.find(": ") + 2));
  } catch (const Json::out_of_range&) {
    throw InputError(start, cause);
  }
  throw InputError(start, cause);
}

}  // namespace sb
