#include "diagnose/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "diagnose/parts.hpp"
#include "diagnose/return_codes.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

using Kind = Deviation::Kind;
using Group = std::vector<const Deviation*>;

/// More parts than this with one cause share a finding.
constexpr std::size_t most_parts_apart = 2;

std::string_view yardstick_of(Basis basis) {
  return std::array{"the fleet", "the baseline", "its model's reference", "its siblings", "what is expected"}
      .at(static_cast<std::size_t>(basis));
}

class Writer {
 public:
  Writer(const Fleet& fleet, const Standards& standards) : fleet_(fleet), standards_(standards) {}

  void add(int node, std::span<const Deviation> deviations, std::vector<Finding>& findings) {
    std::map<std::tuple<Kind, std::string, std::optional<int>>, Group> groups;
    std::set<int> told;
    failed_codes_.clear();
    for (const Deviation& deviation : deviations) {
      if (deviation.counts && deviation.column && kind_of(deviation) == Kind::Failed) {
        failed_codes_.push_back(&column_of(deviation).meaning);
      }
    }
    for (const Deviation& deviation : deviations) {
      if (!deviation.counts) {
        continue;
      }
      const bool is_combined = deviation.rule && deviation.kind == Kind::BrokeRule &&
                               rule_of(deviation).function == Rule::Function::MultiRules;
      if (!deviation.column) {
        findings.push_back({node, rule_of(deviation).category, broken_rule(deviation), {}, true});
      } else if (is_combined || (!is_explained(deviation) && told.insert(*deviation.column).second)) {
        groups[{kind_of(deviation), cause_of(deviation), is_combined ? deviation.rule : std::nullopt}]
            .push_back(&deviation);
      }
    }
    for (const auto& [key, group] : groups) {
      for (const auto& [part, members] : by_part(node, group)) {
        findings.push_back(finding(part, members));
      }
    }
  }

  Finding finding(const std::string& part, const Group& members) const {
    const Deviation& worst = **std::ranges::max_element(members, {}, [&](const Deviation* one) {
      const double ratio = value_of(*one) / one->expected;
      return std::isnan(ratio) ? 0 : std::max(ratio, 1 / ratio);
    });
    Finding made{worst.node, cause_of(worst), problem_of(worst), {}, worst.rule.has_value()};
    made.problem.part = part;
    if (worst.blame == Deviation::Blame::Links) {
      made.problem.advice =
          "Run nccl-bw on the same GPUs, then gpu-copy-bw and ib-traffic to find the slow link.";
    }
    if (worst.rule && worst.kind == Kind::BrokeRule) {
      made.problem.text +=
          fmt::format(", which breaks rule '{}' ({})", rule_of(worst).name, rule_of(worst).criterion->text());
    }
    made.problem.text += and_more_figures(members.size()) + explanation(worst);
    for (const Problem& reading : fleet_.nodes[worst.node].problems) {
      if (!part.empty() && reading.part == part) {
        made.problem.text += ", and " + reading.text;
      }
    }
    made.problem.text.shrink_to_fit();
    made.columns.reserve(members.size());
    for (const Deviation* member : members) {
      made.columns.push_back(*member->column);
    }
    return made;
  }

 private:
  const Column& column_of(const Deviation& deviation) const { return fleet_.columns[*deviation.column]; }
  double value_of(const Deviation& deviation) const { return column_of(deviation).at(deviation.node); }
  const Rule& rule_of(const Deviation& deviation) const { return standards_.rules[*deviation.rule]; }

  Kind kind_of(const Deviation& deviation) const {
    const bool is_code = column_of(deviation).meaning.role == Role::ReturnCode && value_of(deviation) != 0;
    return is_code && deviation.kind == Kind::BrokeRule ? Kind::Failed : deviation.kind;
  }

  std::string cause_of(const Deviation& deviation) const {
    const Meaning& meaning = column_of(deviation).meaning;
    switch (kind_of(deviation)) {
      case Kind::Failed:
        return meaning.step + " failed";
      case Kind::Missing:
      case Kind::NoMeasurement:
        return meaning.step + " gave no figure";
      default:
        return meaning.subject;
    }
  }

  /// Whether it only follows from a task that did not pass, which has a finding of its own.
  bool is_explained(const Deviation& deviation) const {
    const Meaning& meaning = column_of(deviation).meaning;
    const FleetNode& node = fleet_.nodes[deviation.node];
    const Kind kind = kind_of(deviation);
    if (kind != Kind::Missing && kind != Kind::Failed) {
      return false;
    }
    if (node.plan) {
      Meaning whole_step = meaning;
      whole_step.rank.reset();
      const auto own = node.tasks_of(meaning);
      const auto tasks = own.empty() ? node.tasks_of(whole_step) : own;
      return std::ranges::any_of(tasks, [&](const TaskRecord* task) {
        return task->outcome != Outcome::Passed &&
               (task->outcome != Outcome::LeftOut || kind == Kind::Missing);
      });
    }
    return kind == Kind::Missing && std::ranges::any_of(failed_codes_, [&](const Meaning* code) {
             return code->step == meaning.step &&
                    (!code->rank || !meaning.rank || code->rank == meaning.rank);
           });
  }

  std::map<std::string, Group> by_part(int node, const Group& group) const {
    std::vector<const Meaning*> meanings;
    for (const Deviation* deviation : group) {
      meanings.push_back(&column_of(*deviation).meaning);
    }

    std::map<std::string, Group> groups;
    for (const auto& [part, members] : parts_to_blame(fleet_.nodes[node], meanings)) {
      std::ranges::transform(members, std::back_inserter(groups[part]),
                             [&](std::size_t at) { return group[at]; });
    }
    if (groups.size() <= most_parts_apart) {
      return groups;
    }
    std::vector<std::string> names;
    for (const auto& [part, members] : groups) {
      if (!part.empty()) {
        names.push_back(part);
      }
    }
    return {{some_of(names, 8), group}};
  }

  Problem broken_rule(const Deviation& deviation) const {
    const Rule& rule = rule_of(deviation);
    if (deviation.kind == Kind::Missing) {
      return {Severity::Fault,
              fmt::format("has no metric for '{}', which rule '{}' asks for",
                          rule.patterns[deviation.pattern].text(), rule.name),
              "Run that benchmark, or take it out of the rule."};
    }
    return {Severity::Fault, fmt::format("breaks rule '{}' ({})", rule.name, rule.criterion->text()),
            "Look at the figures of the stored rules that it reads."};
  }

  std::ptrdiff_t passes_in(const Column& codes) const {
    const auto known = passes_.find(&codes);
    return known != passes_.end() ? known->second : passes_[&codes] = std::ranges::count(codes.values, 0.0);
  }

  Problem failure(const Deviation& deviation) const {
    const Column& column = column_of(deviation);
    const Meaning& meaning = column.meaning;
    const double value = value_of(deviation);
    Problem problem{Severity::Fault,
                    fmt::format("{} failed: {} is {}, expected {}", meaning.step, column.name,
                                figure_text(value), *meaning.success()),
                    "Read the benchmark's log on that node; take the node out of service if it fails again."};
    if (meaning.role == Role::ReturnCode && benchmark_of(column.name) != "command") {
      const CodeMeaning code = meaning_of_code(value);
      problem.text += fmt::format(": {}", code.text);
      const bool most_passed = 2 * passes_in(column) > fleet_.node_count();
      if (!deviation.rule && (code.blame == CodeMeaning::Blame::Nobody ||
                              (code.blame == CodeMeaning::Blame::SetUp && !most_passed))) {
        problem.severity = Severity::Unverified;
        problem.advice = "Mend what kept it from running, and run it again.";
      }
    }
    return problem;
  }

  std::string slowness(const Deviation& deviation) const {
    const Column& column = column_of(deviation);
    const Meaning& meaning = column.meaning;
    const double value = value_of(deviation);
    const std::string figure = fmt::format("{} is {}", column.name, figure_text(value, meaning));
    if (std::isnan(deviation.expected)) {
      return fmt::format("{}: {}", meaning.subject, figure);
    }
    return fmt::format(
        "{} {}: {}, expected {}", meaning.subject,
        shortfall_text(value, deviation.expected, meaning.better, yardstick_of(deviation.basis)), figure,
        figure_text(deviation.expected));
  }

  Problem problem_of(const Deviation& deviation) const {
    const Column& column = column_of(deviation);
    const Meaning& meaning = column.meaning;
    const Steadiness* evidence = column.evidence_of(deviation.node);
    const std::string again = "Read the benchmark's log on that node, and run it again.";
    switch (kind_of(deviation)) {
      case Kind::Failed:
        return failure(deviation);
      case Kind::Missing:
        return {Severity::Fault, fmt::format("{} is missing, which other nodes have", column.name), again};
      case Kind::NoMeasurement:
        return {Severity::Fault,
                fmt::format("{} is {}, which marks a failed measurement", column.name,
                            figure_text(value_of(deviation))),
                again};
      case Kind::Unsure:
        return {meaning.is_jittery() ? Severity::Note : Severity::Unverified,
                fmt::format("{}, but the samples scatter too much to be sure", slowness(deviation)),
                "Run it again with nothing else on the node."};
      case Kind::Lone:
        return {Severity::Note, slowness(deviation) + ", but the figures like it are fine",
                "If it is slow in another run too, it is no accident."};
      case Kind::Stalls:
        return {
            Severity::Fault,
            fmt::format("stalls in {}: {} loses {:.1f}% of its time to slow steps, expected {:.1f}%",
                        meaning.subject, column.name, 100 * evidence->lost_time, 100 * deviation.expected),
            std::string(meaning.advice)};
      default:
        return {Severity::Fault, slowness(deviation), std::string(meaning.advice)};
    }
  }

  /// What else is known that may be why.
  std::string explanation(const Deviation& deviation) const {
    const Steadiness* evidence = column_of(deviation).evidence_of(deviation.node);
    std::string text;
    if (evidence != nullptr && deviation.kind != Kind::Stalls &&
        evidence->lost_time > standards_.tolerance / 2) {
      text += fmt::format("; stalls took {:.0f}% of its time", 100 * evidence->lost_time);
    }
    if (evidence != nullptr && !evidence->throttling.empty()) {
      text += "; " + evidence->throttling;
    }
    if (deviation.blame == Deviation::Blame::HoldsUpGroup) {
      text += "; the rest of its group waits for it";
    } else if (deviation.blame == Deviation::Blame::Links) {
      text += "; no GPU's own work stands out, which points at the links between them";
    }
    return text;
  }

  const Fleet& fleet_;
  const Standards& standards_;
  /// The return codes that tell of a failure on the node in hand.
  std::vector<const Meaning*> failed_codes_;
  mutable std::map<const Column*, std::ptrdiff_t> passes_;
};

}  // namespace

void add_findings(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  Writer writer(fleet, standards);
  for (int node = 0; node < fleet.node_count(); ++node) {
    writer.add(node, diagnosis.deviations.of(node), diagnosis.findings);
  }
}

Finding finding_of(const Deviation& deviation, const Fleet& fleet, const Standards& standards) {
  return Writer(fleet, standards).finding("", {&deviation});
}

}  // namespace sb
