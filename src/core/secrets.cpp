#include "core/secrets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"

namespace sb {
namespace {

bool names_a_secret(std::string_view name) {
  static const auto telling =
      std::to_array<std::string>({"token", "secret", "password", "passwd", "pass", "passphrase", "key",
                                  "apikey", "credential", "credentials"});
  std::string words = lower_case(name);
  std::ranges::replace(words, '-', '_');
  return std::ranges::any_of(split(words, '_'), [](const std::string& word) {
    return contains(telling, word) || word.ends_with("password");
  });
}

/// What stands at the front of `text`, up to its closing quote or the end of its word.
std::string_view leading_value(std::string_view text) {
  return text.starts_with('\'') || text.starts_with('"') ? text.substr(1, text.find(text.front(), 1) - 1)
                                                         : text.substr(0, text.find_first_of(" \t\n;&'\""));
}

}  // namespace

bool Secrets::LongestFirst::operator()(const std::string& one, const std::string& other) const {
  return one.size() != other.size() ? one.size() > other.size() : one < other;
}

void Secrets::add(std::string_view value) {
  // Masking every "1" or "true" would ruin the logs and hide nothing.
  constexpr std::size_t shortest = 5;
  for (const std::string& line : split(value, '\n')) {
    if (line.size() >= shortest && line != "false" && !line.starts_with('$')) {
      values_.insert(line);
    }
  }
}

void Secrets::note(std::string_view name, std::string_view value) {
  if (names_a_secret(name)) {
    add(value);
  }
  constexpr std::string_view scheme_end = "://";
  for (std::size_t at = value.find(scheme_end); at != std::string_view::npos; at = value.find(scheme_end)) {
    value.remove_prefix(at + scheme_end.size());
    const std::string_view authority = value.substr(0, value.find_first_of("/ \t\n"));
    const std::size_t colon = authority.find(':');
    if (const std::size_t sign = authority.rfind('@'); sign != std::string_view::npos && colon < sign) {
      add(authority.substr(colon + 1, sign - colon - 1));
    }
  }
}

void Secrets::note_assignments(std::string_view text) {
  note("", text);
  constexpr std::string_view delimiters = " \t\n;&?='\"";
  for (std::size_t end = text.find_first_of(delimiters); end != std::string_view::npos;
       end = text.find_first_of(delimiters)) {
    const std::string_view name = text.substr(0, end);
    const char delimiter = text[end];
    text.remove_prefix(end + 1);
    // In `--key-file x` and `--pass-through x`, what follows is no secret.
    const bool is_option = delimiter == ' ' && name.starts_with("--") && !text.starts_with('-');
    if (is_option ? names_a_secret(name.substr(name.rfind('-'))) : delimiter == '=' && names_a_secret(name)) {
      const std::string_view value = leading_value(text);
      add(value);
      text.remove_prefix(value.end() - text.begin());
    }
  }
}

void Secrets::note(const Step& step) {
  note_assignments(step.prefix);
  for (const auto& [name, value] : step.env) {
    note(name, value);
    note_assignments(value);
  }
  for (const auto& [name, items] : step.arguments) {
    note_assignments(join(items, " "));
  }
}

std::string Secrets::masked(std::string text) const {
  for (const std::string& value : values_) {
    std::string front;
    std::size_t rest = 0;
    for (std::size_t at = text.find(value); at != std::string::npos; at = text.find(value, rest)) {
      front.append(text, rest, at - rest).append("***");
      rest = at + value.size();
    }
    text.replace(0, rest, front);
  }
  return text;
}

Plan Secrets::masked(Plan plan) const {
  for (Step& step : plan.steps) {
    step.prefix = masked(std::move(step.prefix));
    for (auto& [name, value] : step.env) {
      value = masked(std::move(value));
    }
    for (auto& [name, items] : step.arguments) {
      for (std::string& item : items) {
        item = masked(std::move(item));
      }
    }
  }
  return plan;
}

}  // namespace sb
