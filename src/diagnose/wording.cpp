#include "diagnose/wording.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace sb {

std::string figure_text(double value) {
  if (!std::isfinite(value)) {
    return "NaN";
  }
  const bool is_large = std::abs(value) >= 1000 && std::abs(value) < 1e15;
  return is_large ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string figure_text(double value, const Meaning& meaning) {
  return figure_text(value) + (meaning.unit.empty() ? "" : ' ' + meaning.unit);
}

std::string and_more_figures(std::size_t all) {
  return all > 1 ? fmt::format(" (and {})", counted(all - 1, "more figure")) : "";
}

std::string shortfall_text(double value, double expected, Better better, std::string_view yardstick) {
  if (better == Better::Lower && value > expected) {
    return fmt::format("{:.0f}% slower than {}", 100 * (value / expected - 1), yardstick);
  }
  return fmt::format("at {:.0f}% of {}", 100 * value / expected, yardstick);
}

std::string sentence(std::string_view node, const Problem& problem) {
  const std::string where(trim(fmt::format("{} {}", node, problem.part)));
  return fmt::format("{}{}{}{}", where, where.empty() ? "" : ": ", problem.text,
                     problem.text.ends_with('.') ? "" : ".");
}

std::string sentence(const Finding& finding, const Fleet& fleet) {
  return sentence(finding.node ? fleet.nodes[*finding.node].name : "", finding.problem);
}

}  // namespace sb
