#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.hpp"

namespace sb {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// YAML 1.1 and Python write 1_000_000.
std::string without_separators(std::string_view text) {
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  std::string kept;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '_' || !is_digit(at - 1) || !is_digit(at + 1)) {
      kept += text[at];
    }
  }
  return kept;
}

template <class Number>
Number parse_number(std::string_view text, std::string_view expected) {
  const std::string written = without_separators(text);
  const std::string_view digits =
      std::string_view(written).substr(written.starts_with('+') && !written.starts_with("+-") ? 1 : 0);
  Number value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end() || !std::isfinite(value)) {
    throw InputError(fmt::format("'{}' is not {}", text, expected));
  }
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

bool contains(std::span<const std::string> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string some_of(std::span<const std::string> names, std::size_t most) {
  if (names.size() <= most) {
    return join(names, ", ");
  }
  return fmt::format("{} and {} more", join(names.first(most), ", "), names.size() - most);
}

std::string some_of(const std::set<std::string>& names) {
  return some_of(std::vector(names.begin(), names.end()));
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return safe;
}

std::string nearest(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t longest_compared = 200;
  std::string best;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(name.substr(0, longest_compared),
                                               std::string_view(candidate).substr(0, longest_compared));
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string> candidates) {
  // Text pasted from a page can hold letters that are invisible, or look like others.
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char letter) { return letter < 0x80; });
  const std::string message =
      fmt::format("unknown {} '{}'{}", kind, name, is_ascii ? "" : ", which is not all ASCII");
  return candidates.empty() ? message
                            : fmt::format("{}; the nearest is '{}'", message, nearest(name, candidates));
}

std::int64_t parse_integer(std::string_view text) {
  const auto value = parse_number<std::int64_t>(text, "a whole number");
  if (text[text.find_first_not_of("+-")] == '0' && (value > 7 || value < -7)) {
    throw InputError(fmt::format("'{}' could be octal or decimal; write it without the leading zero", text));
  }
  return value;
}

double parse_real(std::string_view text) {
  return parse_number<double>(text, "a number");
}

bool parse_flag(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off" || word == "0") {
    return false;
  }
  throw InputError(fmt::format("'{}' is neither true nor false", text));
}

std::int64_t parse_bytes(std::string_view text) {
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789._"), text.size());
  const std::string unit = lower_case(text.substr(unit_start));
  double scale = unit.empty() || unit == "b" ? 1 : 0;
  double power = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    power *= 1024;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") {
      scale = power;
    }
  }
  constexpr double largest = 0x1p53;
  const double bytes = unit_start > 0 && scale > 0 ? parse_real(text.substr(0, unit_start)) * scale : -1;
  if (bytes < 0 || bytes > largest || (scale == 1 && bytes != std::floor(bytes))) {
    throw InputError(fmt::format("'{}' is not a size such as 4096, 1K or 16G", text));
  }
  return static_cast<std::int64_t>(bytes);
}

std::vector<int> parse_index_list(std::string_view text) {
  constexpr std::int64_t largest = 65535;
  std::vector<int> indexes;
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> ends = split(item, '-');
    const std::int64_t first = parse_integer(trim(ends.front()));
    const std::int64_t last = parse_integer(trim(ends.back()));
    if (ends.size() > 2 || first > last || last > largest || std::ssize(indexes) > largest) {
      throw InputError(fmt::format("'{}' is not a list such as 0,2-3 of numbers up to {}", text, largest));
    }
    for (std::int64_t index = first; index <= last; ++index) {
      indexes.push_back(static_cast<int>(index));
    }
  }
  return indexes;
}

}  // namespace sb
