#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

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

/// Appends those of `more` that are not yet among `problems`.
inline void add_new(std::vector<Problem>& problems, const std::vector<Problem>& more) {
  for (const Problem& problem : more) {
    const auto says_the_same = [&](const Problem& known) {
      return known.text == problem.text && known.part == problem.part;
    };
    if (std::ranges::none_of(problems, says_the_same)) {
      problems.push_back(problem);
    }
  }
}

inline Severity worst_of(std::span<const Problem> problems) {
  return problems.empty() ? Severity::Note
                          : std::ranges::max_element(problems, {}, &Problem::severity)->severity;
}

}  // namespace sb
