#pragma once

#include <string>
#include <string_view>

// JSON for Message, Envelope, RunRecord, NodeRecord, Result and Evidence. It is compiled once, here, because
// the JSON library is slow to compile.
namespace sb {

/// One line by default; indented when `indent` is above 0.
template <class Value>
std::string encode(const Value& value, int indent = 0);

/// Absent fields keep their defaults, but for enumerations; unknown ones are ignored. Throws InputError.
template <class Value>
Value decode(std::string_view text);

}  // namespace sb
