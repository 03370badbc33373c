#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sb::test {

/// One of sb's readers, with what must hold of all that it accepts.
struct Parser {
  /// Also the name of its folder under seeds/.
  std::string_view name;
  /// Throws InputError for input that it refuses. Any other exception is a fault.
  void (*read)(const std::string& input);
};

std::span<const Parser> parsers();

/// False if the parser refuses the input.
bool accepts(const Parser& parser, const std::string& input);

}  // namespace sb::test
