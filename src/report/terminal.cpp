#include "report/terminal.hpp"

#include <fmt/core.h>

#include <array>

#include "core/text.hpp"

namespace sb {

std::string terminal_text(const Diagnosis& diagnosis) {
  std::string text;
  for (const auto& [node, problem] : diagnosis.findings) {
    text += printable(fmt::format("{} {}: {}. {}", node, problem.part, problem.text, problem.advice)) + '\n';
  }
  const char* verdict =
      std::array{"healthy", "faulty", "could not tell"}.at(static_cast<std::size_t>(diagnosis.verdict()));
  return text + fmt::format("Verdict: {}\n", verdict);
}

}  // namespace sb
