#include "cli/passwords.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

#include "core/error.hpp"

namespace sb::cli {
namespace {

bool takes_a_password(std::string_view option) {
  return option.starts_with("--") && option.ends_with("-password");
}

/// Where in `word` a password starts, if it holds one.
std::optional<std::size_t> password_in(std::string_view word, std::string_view word_before) {
  if (takes_a_password(word_before)) {
    return 0;
  }
  const std::size_t sign = word.find('=');
  return sign != std::string_view::npos && takes_a_password(word.substr(0, sign)) ? std::optional(sign + 1)
                                                                                  : std::nullopt;
}

}  // namespace

std::vector<std::string> without_passwords(std::vector<std::string> words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (const auto start = password_in(words[i], words[i - 1])) {
      words[i].replace(*start, std::string::npos, "hidden");
    }
  }
  return words;
}

void wipe_passwords(std::span<char*> arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (const auto start = password_in(arguments[i], arguments[i - 1])) {
      std::ranges::fill(std::span(arguments[i], std::strlen(arguments[i])).subspan(*start), '*');
    }
  }
}

std::string read_password() {
  // A cloud's key file serves as a password, and has many lines.
  constexpr std::size_t longest = 64 << 10;
  std::string password(longest + 1, '\0');
  password.resize(std::fread(password.data(), 1, password.size(), stdin));
  if (password.size() > longest) {
    throw InputError("the password on standard input is longer than 64 KiB");
  }
  password.erase(password.find_last_not_of("\r\n") + 1);
  return password;
}

}  // namespace sb::cli
