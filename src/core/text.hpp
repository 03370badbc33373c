#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sb {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> words, std::string_view separator);
bool contains(std::span<const std::string> words, std::string_view word);

/// "1 node", "2 nodes".
std::string counted(std::size_t count, std::string_view noun);

/// "a, b, c and 12 more".
std::string some_of(std::span<const std::string> names, std::size_t most = 3);
std::string some_of(const std::set<std::string>& names);

/// Replaces control characters, so that text from outside cannot drive a terminal.
std::string printable(std::string_view text);

/// The candidate with the least edit distance to `name`; empty if there is none.
std::string nearest(std::string_view name, std::span<const std::string> candidates);

/// "unknown <kind> 'name'; the nearest is 'other'".
std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string> candidates);

// These throw InputError.
std::int64_t parse_integer(std::string_view text);
double parse_real(std::string_view text);
/// True, yes, on and 1, or false, no, off and 0.
bool parse_flag(std::string_view text);
/// A count of bytes with an optional binary unit: 4096, 1K, 16G, 2MiB.
std::int64_t parse_bytes(std::string_view text);
/// Numbers and ranges such as 0,2-3.
std::vector<int> parse_index_list(std::string_view text);

}  // namespace sb
