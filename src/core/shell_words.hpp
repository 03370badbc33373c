#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// The part of the shell's language that configs use, read without running a shell.
// Everything here throws InputError.
namespace sb {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Empty for a variable that is not set.
std::string value_of(std::string_view name, const Variables& variables);

/// Splits at blanks, honouring quotes and backslashes. Nothing is expanded.
std::vector<std::string> split_words(std::string_view text);

/// Expands `$NAME`, `${NAME}` and `$((arithmetic))`. All else stays text, `$(command)` too.
std::string expand(std::string_view text, const Variables& variables);

struct SimpleCommand {
  /// The `NAME=value` words in front.
  Variables assignments;
  std::vector<std::string> words;
};

/// Pipes, redirections and command substitution are refused.
SimpleCommand expand_command(std::string_view text, const Variables& variables);

/// Throws past what the settings of one process may expand to, in bytes.
void check_expanded_size(std::size_t size);

bool is_variable_name(std::string_view text);

/// Quotes `word` so that a shell reads it as that one word.
std::string shell_quoted(std::string_view word);

}  // namespace sb
