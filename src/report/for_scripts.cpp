#include "report/for_scripts.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "core/text.hpp"
#include "diagnose/json_strings.hpp"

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

std::string counts_text(std::string_view node, std::span<const Finding> findings) {
  std::map<std::string, int> counts;
  for (const Finding& finding : findings) {
    if (finding.problem.severity != Severity::Note) {
      ++counts[fmt::format(R"(node={},part={},cause={},severity="{}")", label(node),
                           label(finding.problem.part), label(finding.cause),
                           word_for(finding.problem.severity))];
    }
  }
  std::string text;
  for (const auto& [labels, count] : counts) {
    text += fmt::format("sb_findings{{{}}} {}\n", labels, count);
  }
  return text;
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

void write_findings(const Fleet& fleet, const Diagnosis& diagnosis, os::OutputFile& file) {
  std::vector<std::string> names;
  names.reserve(fleet.columns.size());
  for (const Column& column : fleet.columns) {
    names.push_back(json_string(column.name));
  }
  file.write(fmt::format("{{\"verdict\": \"{}\",\n\"rests_on\": {},\n\"findings\": [",
                         to_string(diagnosis.verdict()), json_strings(diagnosis.rests_on)));
  for (const Finding& finding : diagnosis.findings) {
    const Problem& problem = finding.problem;
    file.write(&finding == &diagnosis.findings.front() ? "\n" : ",\n");
    file.write(fmt::format(
        R"({{"node": {}, "severity": "{}", "cause": {}, "part": {}, "text": {}, "advice": {}, "metrics": [)",
        finding.node ? json_string(fleet.nodes[*finding.node].name) : "null", word_for(problem.severity),
        json_string(finding.cause), json_string(problem.part), json_string(problem.text),
        json_string(problem.advice)));
    for (const int& column : finding.columns) {
      file.write(&column == &finding.columns.front() ? "" : ", ");
      file.write(names[column]);
    }
    file.write("]}");
  }
  file.write("\n],\n\"nodes\": {");
  for (int node = 0; node < fleet.node_count(); ++node) {
    file.write(fmt::format("{}\n{}: \"{}\"", node == 0 ? "" : ",", json_string(fleet.nodes[node].name),
                           to_string(diagnosis.verdict_of(node))));
  }
  file.write("\n}}\n");
}

void write_prometheus(const Fleet& fleet, const Diagnosis& diagnosis, os::OutputFile& file) {
  file.write(gauge("sb_verdict", "The run: 0 healthy, 1 faulty, 2 could not tell."));
  file.write(fmt::format("sb_verdict {}\n", static_cast<int>(diagnosis.verdict())));
  file.write(gauge("sb_node_verdict", "Each node: 0 healthy, 1 faulty, 2 could not tell."));
  for (int node = 0; node < fleet.node_count(); ++node) {
    file.write(fmt::format("sb_node_verdict{{node={}}} {}\n", label(fleet.nodes[node].name),
                           static_cast<int>(diagnosis.verdict_of(node))));
  }
  file.write(gauge("sb_findings", "Findings by node, part and cause."));
  file.write(counts_text("", diagnosis.findings_of(std::nullopt)));
  for (int node = 0; node < fleet.node_count(); ++node) {
    file.write(counts_text(fleet.nodes[node].name, diagnosis.findings_of(node)));
  }
}

}  // namespace sb
