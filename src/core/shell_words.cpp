#include "core/shell_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <utility>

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

bool is_blank(char letter) {
  return std::isspace(static_cast<unsigned char>(letter)) != 0;
}

/// A backslash before a line's end only joins the lines.
void skip_blanks(std::string_view& rest) {
  while (!rest.empty() && (is_blank(rest.front()) || rest.starts_with("\\\n"))) {
    rest.remove_prefix(1);
  }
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
    skip_blanks(rest_);
    return take(rest_, token);
  }

  void expect(std::string_view token) {
    if (!next_is(token)) {
      // More of the text could be a secret.
      throw InputError(fmt::format("expected '{}' in $(( )), which takes + - * / and %, before '{}'", token,
                                   rest_.substr(0, 1)));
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
    if (word.empty()) {
      throw InputError("a number is missing in $(( ))");
    }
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

/// Reads words as a shell does. Where `variables` is null, `$` is an ordinary letter.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  /// Takes `NAME=` if it comes next.
  std::optional<std::string> take_assigned_name() {
    skip_blanks(rest_);
    std::string_view ahead = rest_;
    const std::string_view name = take_name(ahead);
    if (!is_variable_name(name) || !take(ahead, "=")) {
      return std::nullopt;
    }
    rest_ = ahead;
    return std::string(name);
  }

  std::string take_value(const Variables& variables) {
    read_word(&variables, false);
    return std::exchange(word_, std::nullopt).value_or("");
  }

  std::vector<std::string> take_words(const Variables* variables) {
    for (skip_blanks(rest_); !rest_.empty(); skip_blanks(rest_)) {
      read_word(variables, true);
      end_word();
    }
    return std::move(words_);
  }

 private:
  void add(std::string_view letters) { (word_ ? *word_ : word_.emplace()) += letters; }

  void end_word() {
    if (word_) {
      words_.push_back(std::move(*word_));
      word_.reset();
    }
  }

  void add_expansion(std::string_view expansion, bool splits) {
    check_expanded_size(expanded_size_ += expansion.size());
    for (const char& letter : expansion) {
      if (splits && is_blank(letter)) {
        end_word();
      } else {
        add({&letter, 1});
      }
    }
  }

  bool escape_comes(char quote) const {
    constexpr std::string_view special_in_double_quotes = "$`\"\\\n";
    return rest_.size() > 1 && rest_.front() == '\\' &&
           (quote == 0 || (quote == '"' && special_in_double_quotes.find(rest_[1]) != std::string::npos));
  }

  void read_word(const Variables* variables, bool splits_expansions) {
    char quote = 0;
    while (!rest_.empty() && (quote != 0 || !is_blank(rest_.front()))) {
      if (variables != nullptr && quote != '\'') {
        if (const auto expansion = take_expansion(rest_, *variables)) {
          add_expansion(*expansion, splits_expansions && quote == 0);
          continue;
        }
        refuse_shell_syntax(rest_, quote != 0);
      }
      const bool escaped = escape_comes(quote);
      const std::string_view letter = rest_.substr(escaped ? 1 : 0, 1);
      rest_.remove_prefix(escaped ? 2 : 1);
      const bool is_quote = letter == "'" || letter == "\"";
      if (!escaped && is_quote && (quote == 0 || quote == letter.front())) {
        quote = quote == 0 ? letter.front() : '\0';
        add("");
      } else if (!escaped || letter != "\n") {
        add(letter);
      }
    }
    if (quote != 0) {
      throw InputError(fmt::format("the quote {} is never closed", quote));
    }
  }

  std::string_view rest_;
  std::vector<std::string> words_;
  /// Unset until a letter or a quote begins it.
  std::optional<std::string> word_;
  std::size_t expanded_size_ = 0;
};

}  // namespace

std::string value_of(std::string_view name, const Variables& variables) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

void check_expanded_size(std::size_t size) {
  constexpr std::size_t limit_kib = 256;
  if (size > limit_kib << 10) {
    throw InputError(fmt::format("expands past the limit of {} KiB", limit_kib));
  }
}

std::vector<std::string> split_words(std::string_view text) {
  return WordReader(text).take_words(nullptr);
}

SimpleCommand expand_command(std::string_view text, const Variables& variables) {
  // An assignment sees those before it, and the words see none.
  Variables assigned = variables;
  WordReader reader(text);
  SimpleCommand command;
  while (const auto name = reader.take_assigned_name()) {
    command.assignments[*name] = assigned[*name] = reader.take_value(assigned);
  }
  command.words = reader.take_words(&variables);
  return command;
}

std::string expand(std::string_view text, const Variables& variables) {
  std::string expanded;
  while (!text.empty()) {
    if (const auto expansion = take_expansion(text, variables)) {
      expanded += *expansion;
      check_expanded_size(expanded.size());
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
