#pragma once

#include <string_view>

namespace sb {

/// What a benchmark's return code tells, where nothing else was recorded.
struct CodeMeaning {
  enum class Blame {
    Node,
    /// It could not start, which is the node's fault only if its like could.
    SetUp,
    Nobody,
  };

  int code = 0;
  std::string_view text;
  Blame blame = Blame::Node;
};

CodeMeaning meaning_of_code(double code);

}  // namespace sb
