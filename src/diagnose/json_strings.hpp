#pragma once

#include <span>
#include <string>
#include <string_view>

// For writers of JSON, which need not compile a JSON library for this.
namespace sb {

/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

std::string json_string(std::string_view text);
std::string json_strings(std::span<const std::string> texts);

}  // namespace sb
