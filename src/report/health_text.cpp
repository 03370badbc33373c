#include "report/health_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "diagnose/diagnosis.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

constexpr std::size_t headline_bytes = 79;

std::string headline(const Hardware& hardware, const std::vector<Problem>& worst_first) {
  const Verdict verdict = verdict_from(worst_first);
  if (verdict == Verdict::Healthy) {
    return fmt::format("healthy: {}, {}", counted(hardware.gpus.size(), "GPU"),
                       counted(hardware.health.ports.size(), "InfiniBand port"));
  }
  const Problem& worst = worst_first.front();
  const auto others = std::ranges::count(worst_first, worst.severity, &Problem::severity) - 1;
  const std::string more = others > 0 ? fmt::format(" (+{})", others) : "";
  const std::string part = worst.part.substr(0, worst.part.find(" ("));
  const std::string line =
      printable(fmt::format("{}: {}{}{}", to_string(verdict), part, part.empty() ? "" : ": ", worst.text));
  return line.substr(0, headline_bytes - more.size()) + more;
}

}  // namespace

std::string health_text(const Hardware& hardware) {
  std::vector<Problem> problems = hardware.problems;
  std::ranges::sort(problems, [](const Problem& a, const Problem& b) {
    return std::tie(b.severity, a.part, a.text) < std::tie(a.severity, b.part, b.text);
  });
  std::string text = headline(hardware, problems) + '\n';
  for (const Problem& problem : problems) {
    const std::string line =
        fmt::format("{}{}{}{}. {}", problem.severity == Severity::Note ? "note: " : "", problem.part,
                    problem.part.empty() ? "" : ": ", problem.text, problem.advice);
    text += printable(trim(line)) + '\n';
  }
  return text;
}

std::string readings_text(const Health& health) {
  Table table = {{"part", "reading", "value"}};
  for (const auto* parts : {&health.gpus, &health.ports}) {
    for (const PartHealth& part : *parts) {
      for (const auto& [name, value] : part.readings) {
        table.push_back({part.part, name, fmt::format("{}", value)});
      }
    }
  }
  return '\n' + aligned_text(table);
}

}  // namespace sb
