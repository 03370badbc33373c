#include "core/shell_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string_view take_name(std::string_view& rest) {
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_letter));
  rest.remove_prefix(name.size());
  return name;
}

bool take(std::string_view& rest, std::string_view prefix) {
  const bool found = rest.starts_with(prefix);
  rest.remove_prefix(found ? prefix.size() : 0);
  return found;
}

std::string value_of(std::string_view name, const Variables& variables) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

/// Evaluates the inside of `$(( ))`: whole numbers, variables, + - * / % and brackets.
class Arithmetic {
 public:
  Arithmetic(std::string_view& rest, const Variables& variables) : rest_(rest), variables_(variables) {}

  std::int64_t evaluate() {
    const std::int64_t value = sum(0);
    expect("))");
    return value;
  }

 private:
  bool next_is(std::string_view token) {
    while (take(rest_, " ")) {
    }
    return take(rest_, token);
  }

  void expect(std::string_view token) {
    if (!next_is(token)) {
      throw InputError(fmt::format("expected '{}' in $(( )) before '{}'", token, rest_));
    }
  }

  static std::int64_t bounded(std::int64_t value) {
    if (value > INT32_MAX || value < -INT32_MAX) {
      throw InputError("a number in $(( )) is too large");
    }
    return value;
  }

  static std::int64_t divisor(std::int64_t value) {
    if (value == 0) {
      throw InputError("division by zero in $(( ))");
    }
    return value;
  }

  std::int64_t sum(int depth) {
    for (std::int64_t value = product(depth);;) {
      if (next_is("+")) {
        value = bounded(value + product(depth));
      } else if (next_is("-")) {
        value = bounded(value - product(depth));
      } else {
        return value;
      }
    }
  }

  std::int64_t product(int depth) {
    for (std::int64_t value = operand(depth);;) {
      if (next_is("*")) {
        value = bounded(value * operand(depth));
      } else if (next_is("/")) {
        value /= divisor(operand(depth));
      } else if (next_is("%")) {
        value %= divisor(operand(depth));
      } else {
        return value;
      }
    }
  }

  std::int64_t operand(int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) {
      throw InputError(fmt::format("$(( )) is nested more than {} deep", deepest));
    }
    if (next_is("-")) {
      return -operand(depth + 1);
    }
    if (next_is("(")) {
      const std::int64_t value = sum(depth + 1);
      expect(")");
      return value;
    }
    const bool braced = next_is("$") && next_is("{");
    const std::string_view word = take_name(rest_);
    if (braced) {
      expect("}");
    }
    if (!is_variable_name(word)) {
      return bounded(parse_integer(word));
    }
    const std::string value = value_of(word, variables_);
    return value.empty() ? 0 : bounded(parse_integer(value));
  }

  std::string_view& rest_;
  const Variables& variables_;
};

/// Takes the expansion at the front of `rest`, if one stands there.
std::optional<std::string> take_expansion(std::string_view& rest, const Variables& variables) {
  if (take(rest, "$((")) {
    return std::to_string(Arithmetic(rest, variables).evaluate());
  }
  std::string_view ahead = rest;
  if (!take(ahead, "$")) {
    return std::nullopt;
  }
  const bool braced = take(ahead, "{");
  const std::string_view name = take_name(ahead);
  if (!is_variable_name(name) || (braced && !take(ahead, "}"))) {
    return std::nullopt;
  }
  rest = ahead;
  return value_of(name, variables);
}

void refuse_shell_syntax(std::string_view rest, bool quoted) {
  for (const std::string_view syntax : {"$(", "${", "`", ";", "|", "&", "<", ">"}) {
    if (rest.starts_with(syntax) && (!quoted || syntax.starts_with('$') || syntax == "`")) {
      throw InputError(fmt::format("'{}' needs a shell, and none is run here; put it in a script", syntax));
    }
  }
}

/// Takes one word from the front of `rest`. Without `variables`, `$` is an ordinary letter.
std::string take_word(std::string_view& rest, const Variables* variables) {
  std::string word;
  char quote = 0;
  while (!rest.empty() && (quote != 0 || std::isspace(static_cast<unsigned char>(rest.front())) == 0)) {
    if (variables != nullptr && quote != '\'') {
      if (const auto expansion = take_expansion(rest, *variables)) {
        word += *expansion;
        continue;
      }
      refuse_shell_syntax(rest, quote != 0);
    }
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else if (letter == '\\' && quote != '\'' && !rest.empty()) {
      word += rest.front();
      rest.remove_prefix(1);
    } else {
      word += letter;
    }
  }
  if (quote != 0) {
    throw InputError(fmt::format("the quote {} is never closed", quote));
  }
  return word;
}

std::vector<std::string> words_of(std::string_view text, const Variables* variables) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (std::isspace(static_cast<unsigned char>(text.front())) != 0) {
      text.remove_prefix(1);
    } else {
      words.push_back(take_word(text, variables));
    }
  }
  return words;
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  return words_of(text, nullptr);
}

std::vector<std::string> expand_words(std::string_view text, const Variables& variables) {
  return words_of(text, &variables);
}

std::string expand(std::string_view text, const Variables& variables) {
  std::string expanded;
  while (!text.empty()) {
    if (const auto expansion = take_expansion(text, variables)) {
      expanded += *expansion;
    } else {
      expanded += text.front();
      text.remove_prefix(1);
    }
  }
  return expanded;
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_name_letter);
}

std::string shell_quoted(std::string_view word) {
  return fmt::format("'{}'", join(split(word, '\''), R"('\'')"));
}

}  // namespace sb
