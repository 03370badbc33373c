#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// Findings with one severity and cause. Those that differ only in their node share a line.
class Section {
 public:
  void add(const Finding& finding) {
    const Problem& problem = finding.problem;
    const auto [found, is_new] = line_of_.emplace(std::pair(problem.part, problem.text), lines_.size());
    (is_new ? lines_.emplace_back() : lines_[found->second]).push_back(&finding);
    if (!problem.advice.empty() && !contains(advice_, problem.advice)) {
      advice_.push_back(problem.advice);
    }
  }

  std::string text(const Fleet& fleet) const {
    std::string text;
    for (const std::vector<const Finding*>& line : lines_) {
      std::vector<std::string> nodes;
      nodes.reserve(line.size());
      for (const Finding* finding : line) {
        nodes.push_back(finding->node ? fleet.nodes[*finding->node].name : "");
      }
      const bool is_note = line.front()->problem.severity == Severity::Note;
      text += "  " + printable(sentence(some_of(nodes, is_note ? 3 : nodes.size()), line.front()->problem)) +
              '\n';
    }
    for (const std::string& advice : advice_) {
      text += "  Next: " + printable(advice) + '\n';
    }
    return text;
  }

 private:
  std::vector<std::vector<const Finding*>> lines_;
  std::map<std::pair<std::string, std::string>, std::size_t> line_of_;
  std::vector<std::string> advice_;
};

}  // namespace

std::string tally_text(const Fleet& fleet, const Diagnosis& diagnosis) {
  std::map<Verdict, int> counts;
  for (int node = 0; node < fleet.node_count(); ++node) {
    ++counts[diagnosis.verdict_of(node)];
  }
  std::vector<std::string> parts;
  for (const auto& [verdict, word] :
       {std::pair(Verdict::Faulty, "faulty"), std::pair(Verdict::CouldNotTell, "in doubt"),
        std::pair(Verdict::Healthy, "passed")}) {
    if (counts[verdict] > 0) {
      parts.push_back(fmt::format("{} {}", counts[verdict], word));
    }
  }
  return fmt::format("{}: {}", counted(fleet.nodes.size(), "node"), join(parts, ", "));
}

std::string verdict_text(const Fleet& fleet, const Diagnosis& diagnosis) {
  std::map<std::pair<int, std::string>, Section> sections;
  for (const Finding& finding : diagnosis.findings) {
    sections[{-static_cast<int>(finding.problem.severity), finding.cause}].add(finding);
  }
  std::string text;
  for (const auto& [key, section] : sections) {
    const char* heading = std::array{"Note", "In doubt", "Fault"}.at(-key.first);
    text += fmt::format("{}: {}\n{}\n", heading, printable(key.second), section.text(fleet));
  }
  text += fmt::format("Verdict: {} ({})\n", to_string(diagnosis.verdict()), tally_text(fleet, diagnosis));
  if (!diagnosis.rests_on.empty()) {
    text += printable(fmt::format("It rests on {}.", join(diagnosis.rests_on, "; "))) + '\n';
  }
  return text;
}

}  // namespace sb
