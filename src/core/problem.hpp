#pragma once

#include <string>

namespace sb {

enum class Severity {
  Note,        ///< Worth saying; the verdict stands.
  Unverified,  ///< Something planned was not measured: could not tell.
  Fault,
};

/// Something that a host found out about itself, as opposed to a figure.
struct Problem {
  Severity severity = Severity::Note;
  /// What happened, as a clause that reads on after the node's and the part's names.
  std::string text;
  /// What to do next; may be empty.
  std::string advice;
  /// Empty stands for the rank's own GPU, or else the whole node.
  std::string part;
};

}  // namespace sb
