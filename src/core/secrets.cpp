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

}  // namespace

void Secrets::note(std::string_view name, std::string_view value) {
  // Masking every "1" or "true" would ruin the logs and hide nothing.
  constexpr std::size_t shortest = 5;
  if (names_a_secret(name)) {
    for (const std::string& line : split(value, '\n')) {
      if (line.size() >= shortest && line != "false" && !line.starts_with('$')) {
        values_.insert(line);
      }
    }
  }
}

void Secrets::note_assignments(std::string_view text) {
  constexpr std::string_view delimiters = " \t\n;&?='\"";
  for (std::size_t sign = text.find('='); sign != std::string_view::npos; sign = text.find('=', sign + 1)) {
    const std::string_view before = text.substr(0, sign);
    const std::string_view after = text.substr(sign + 1);
    const bool quoted = after.starts_with('\'') || after.starts_with('"');
    const std::string_view name = before.substr(before.find_last_of(delimiters) + 1);
    if (names_a_secret(name)) {
      note(name, quoted ? after.substr(1, after.find(after.front(), 1) - 1)
                        : after.substr(0, after.find_first_of(" \t\n;&'\"")));
    }
  }
}

void Secrets::note(const Step& step) {
  note_assignments(step.prefix);
  for (const auto& [name, value] : step.env) {
    note(name, value);
  }
  for (const auto& [name, items] : step.arguments) {
    note_assignments(join(items, " "));
  }
}

std::string Secrets::masked(std::string text) const {
  constexpr std::string_view mask = "***";
  for (const std::string& value : values_) {
    for (std::size_t at = text.find(value); at != std::string::npos;
         at = text.find(value, at + mask.size())) {
      text.replace(at, value.size(), mask);
    }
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
