#include "report/plan_text.hpp"

#include <fmt/core.h>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"
#include "report/table.hpp"

namespace sb {
namespace {

std::string ranks_text(const Step& step) {
  if (step.ranks_per_host) {
    return fmt::format("{} a host", *step.ranks_per_host);
  }
  const Descriptor& benchmark = benchmark_named(step.benchmark);
  return benchmark.worker == WorkerKind::Gpu && benchmark.scope != Scope::Node ? "1 a GPU" : "1 a host";
}

std::string manner_text(const Step& step) {
  if (step.grouping == Grouping::None) {
    return step.parallel ? "side by side" : "in turn";
  }
  if (step.grouping == Grouping::WithinHost) {
    return "together on each host";
  }
  const Pattern pattern = step.pattern.value_or(Pattern{});
  if (pattern.type == PatternType::KBatch) {
    return fmt::format("together in groups of {}", counted(pattern.batch, "host"));
  }
  if (pattern.type == PatternType::TopoAware) {
    return fmt::format("together in pairs {} to {} hops apart", pattern.min_distance, pattern.max_distance);
  }
  return pattern.type == PatternType::PairWise ? "together in every pair of hosts" : "together on all hosts";
}

std::string settings_text(const Step& step) {
  std::vector<std::string> words;
  if (const std::string& engine = benchmark_named(step.benchmark).engine; !engine.empty()) {
    words.push_back(fmt::format("({} engine)", engine));
  }
  if (step.needed_seconds > 0) {
    words.push_back(fmt::format("(if {:.1f} s are left)", step.needed_seconds));
  }
  if (step.timeout_seconds) {
    words.push_back(fmt::format("timeout={}", *step.timeout_seconds));
  }
  for (const auto& [name, items] : step.arguments) {
    words.push_back(
        fmt::format(fmt::runtime(items.size() == 1 ? "{}={}" : "{}=[{}]"), name, join(items, " ")));
  }
  for (const auto& [name, value] : step.env) {
    words.push_back(fmt::format("env.{}={}", name, value));
  }
  if (!step.prefix.empty()) {
    words.push_back("prefix=" + step.prefix);
  }
  return join(words, " ");
}

}  // namespace

std::string plan_text(const Plan& plan) {
  Table table = {{"step", "benchmark", "ranks", "they run", "settings"}};
  for (const Step& step : plan.steps) {
    const std::string number = std::to_string(table.size());
    if (step.unavailable.empty()) {
      table.push_back({number, step.name, ranks_text(step), manner_text(step), settings_text(step)});
    } else {
      table.push_back({number, step.name, "-", "not available", step.unavailable});
    }
  }
  return fmt::format("{} on {}: {}\n\n{}", counted(plan.steps.size(), "step"),
                     counted(plan.hosts.size(), "host"), join(plan.hosts, ", "), aligned_text(table));
}

}  // namespace sb
