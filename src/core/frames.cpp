#include "core/frames.hpp"

#include <fmt/core.h>

#include <charconv>

namespace sb {
namespace {

constexpr std::string_view mark = "@sb:";

}  // namespace

std::string to_line(const Frame& frame) {
  return fmt::format("{}{} {}", mark, frame.host, frame.message);
}

std::optional<Frame> parse_frame(std::string_view line) {
  const std::size_t start = line.find(mark);
  if (start == std::string_view::npos) {
    return std::nullopt;
  }
  int host = 0;
  const auto [message, error] = std::from_chars(line.begin() + start + mark.size(), line.end(), host);
  const bool valid = error == std::errc{} && message != line.end();
  return valid ? std::optional(Frame{host, {message + 1, line.end()}}) : std::nullopt;
}

}  // namespace sb
