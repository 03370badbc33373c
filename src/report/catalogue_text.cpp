#include "report/catalogue_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

std::string code(const std::string& text, bool markdown) {
  return markdown && !text.empty() ? '`' + text + '`' : text;
}

Table parameter_table(std::span<const Parameter> parameters, bool markdown) {
  Table table = {{"parameter", "type", "default", "meaning"}};
  for (const Parameter& parameter : parameters) {
    table.push_back({code(parameter.name, markdown), describe_type(parameter),
                     parameter.required ? "required" : code(parameter.fallback, markdown), parameter.help});
  }
  return table;
}

Table metric_table(std::span<const Metric> metrics, bool markdown) {
  Table table = {{"metric", "unit", "better", "meaning"}};
  for (const Metric& metric : metrics) {
    table.push_back(
        {code(metric.name, markdown), metric.unit, std::string(to_string(metric.better)), metric.help});
  }
  return table;
}

Table variant_table(std::span<const Variant> variants) {
  Table table = {{"benchmark", "defaults"}};
  for (const Variant& variant : variants) {
    std::vector<std::string> defaults;
    defaults.reserve(variant.defaults.size());
    for (const auto& [name, fallback] : variant.defaults) {
      defaults.push_back(fmt::format("`{}={}`", name, fallback));
    }
    table.push_back({code(variant.name, true), join(defaults, " ")});
  }
  return table;
}

std::string reference_section(const Descriptor& benchmark) {
  return fmt::format(
      "\n## {}\n\n{} Scope: {}.\n\n{}{}\n{}", benchmark.name, benchmark.summary, to_string(benchmark.scope),
      benchmark.variants.empty() ? "" : markdown_text(variant_table(benchmark.variants)) + '\n',
      markdown_text(parameter_table(benchmark.parameters, true)),
      markdown_text(metric_table(benchmark.metrics, true)));
}

}  // namespace

std::string benchmark_list_text(Benchmarks benchmarks) {
  Table table = {{"benchmark", "scope", "measures"}};
  for (const Descriptor* benchmark : benchmarks) {
    table.push_back({benchmark->name, std::string(to_string(benchmark->scope)), benchmark->summary});
  }
  return aligned_text(table);
}

std::string parameters_text(Benchmarks benchmarks) {
  std::string text;
  for (const Descriptor* benchmark : benchmarks) {
    text += fmt::format("=== {} ===\n{}\n\n{}\n{}\n", benchmark->name, benchmark->summary,
                        aligned_text(parameter_table(benchmark->parameters, false)),
                        aligned_text(metric_table(benchmark->metrics, false)));
  }
  return text + "=== every benchmark ===\n" + aligned_text(parameter_table(common_parameters(), false));
}

std::string reference_page(Benchmarks benchmarks) {
  std::string text =
      "# Benchmarks and metrics\n\n"
      "`make docs` writes this page from the benchmarks' descriptors. Every benchmark also reports "
      "`return_code`.\n"
      "A GB is 10⁹ bytes; in sizes, K, M and G are powers of 1024.\n\n"
      "## Parameters of every benchmark\n\n" +
      markdown_text(parameter_table(common_parameters(), true));
  for (const Descriptor& described : descriptors()) {
    if (std::ranges::any_of(benchmarks, [&](const Descriptor* benchmark) {
          return benchmark->name == described.name || benchmark->family == described.name;
        })) {
      text += reference_section(described);
    }
  }
  return text;
}

}  // namespace sb
