#include "report/for_scripts.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "core/text.hpp"
#include "diagnose/input/json_text.hpp"

namespace sb {
namespace {

std::string_view word_for(Severity severity) {
  return std::array{"note", "unverified", "fault"}.at(static_cast<std::size_t>(severity));
}

std::string label(std::string_view text) {
  const std::string plain = valid_utf8(printable(text));
  return fmt::format("\"{}\"", join(split(join(split(plain, '\\'), "\\\\"), '"'), "\\\""));
}

std::string gauge(std::string_view name, std::string_view help) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
}

}  // namespace

std::string hosts_text(const Fleet& fleet, const Diagnosis& diagnosis, Verdict verdict) {
  std::map<std::string_view, Verdict> worst;
  for (int node = 0; node < fleet.node_count(); ++node) {
    const Verdict own = diagnosis.verdict_of(node);
    Verdict& so_far = worst[fleet.nodes[node].host];
    so_far = so_far == Verdict::Faulty || own == Verdict::Healthy ? so_far : own;
  }
  std::string text;
  for (const FleetNode& node : fleet.nodes) {
    if (const auto entry = worst.extract(node.host); entry && entry.mapped() == verdict) {
      text += printable(node.host) + '\n';
    }
  }
  return text;
}

std::string findings_json(const Fleet& fleet, const Diagnosis& diagnosis) {
  std::vector<std::string> findings;
  for (const auto& [node, cause, problem, columns, by_rule] : diagnosis.findings) {
    std::vector<std::string> metrics;
    metrics.reserve(columns.size());
    for (const int column : columns) {
      metrics.push_back(fleet.columns[column].name);
    }
    findings.push_back(fmt::format(
        R"({{"node": {}, "severity": "{}", "cause": {}, "part": {}, "text": {}, "advice": {}, "metrics": {}}})",
        node ? json_string(fleet.nodes[*node].name) : "null", word_for(problem.severity), json_string(cause),
        json_string(problem.part), json_string(problem.text), json_string(problem.advice),
        json_strings(metrics)));
  }
  std::vector<std::string> nodes;
  nodes.reserve(fleet.nodes.size());
  for (int node = 0; node < fleet.node_count(); ++node) {
    nodes.push_back(fmt::format(R"({}: "{}")", json_string(fleet.nodes[node].name),
                                to_string(diagnosis.verdict_of(node))));
  }
  return fmt::format(
      "{{\"verdict\": \"{}\",\n\"rests_on\": {},\n\"findings\": [\n{}\n],\n\"nodes\": {{\n{}\n}}}}\n",
      to_string(diagnosis.verdict()), json_strings(diagnosis.rests_on), join(findings, ",\n"),
      join(nodes, ",\n"));
}

std::string prometheus_text(const Fleet& fleet, const Diagnosis& diagnosis) {
  std::string text = gauge("sb_verdict", "The run: 0 healthy, 1 faulty, 2 could not tell.");
  text += fmt::format("sb_verdict {}\n", static_cast<int>(diagnosis.verdict()));
  text += gauge("sb_node_verdict", "Each node: 0 healthy, 1 faulty, 2 could not tell.");
  for (int node = 0; node < fleet.node_count(); ++node) {
    text += fmt::format("sb_node_verdict{{node={}}} {}\n", label(fleet.nodes[node].name),
                        static_cast<int>(diagnosis.verdict_of(node)));
  }
  std::map<std::string, int> counts;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.problem.severity != Severity::Note) {
      ++counts[fmt::format(R"(node={},part={},cause={},severity="{}")",
                           label(finding.node ? fleet.nodes[*finding.node].name : ""),
                           label(finding.problem.part), label(finding.cause),
                           word_for(finding.problem.severity))];
    }
  }
  text += gauge("sb_findings", "Findings by node, part and cause.");
  for (const auto& [labels, count] : counts) {
    text += fmt::format("sb_findings{{{}}} {}\n", labels, count);
  }
  return text;
}

}  // namespace sb
