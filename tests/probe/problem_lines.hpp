#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace sb::test {

/// "fault GPU 3: text", with the part cut before its details.
inline std::vector<std::string> lines_of(const std::vector<Problem>& problems) {
  std::vector<std::string> lines;
  lines.reserve(problems.size());
  for (const Problem& problem : problems) {
    lines.push_back(
        std::array{"note ", "unverified ", "fault "}.at(static_cast<std::size_t>(problem.severity)) +
        problem.part.substr(0, problem.part.find(" (")) + ": " + problem.text);
  }
  return lines;
}

}  // namespace sb::test
