#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// The part of the shell's language that configs use, read without running a shell.
// Everything here throws InputError.
namespace sb {

using Variables = std::map<std::string, std::string, std::less<>>;

/// Splits at blanks, honouring quotes and backslashes. Nothing is expanded.
std::vector<std::string> split_words(std::string_view text);

/// Expands `$NAME`, `${NAME}` and `$((arithmetic))`. All else stays text, `$(command)` too.
std::string expand(std::string_view text, const Variables& variables);

/// Splits and expands one simple command. Pipes, redirections and command substitution are refused.
std::vector<std::string> expand_words(std::string_view text, const Variables& variables);

bool is_variable_name(std::string_view text);

/// Quotes `word` so that a shell reads it as that one word.
std::string shell_quoted(std::string_view word);

}  // namespace sb
