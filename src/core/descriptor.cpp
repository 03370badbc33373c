#include "core/descriptor.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace sb {
namespace {

std::string as_glob(std::string_view pattern) {
  std::string glob;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '{') {
      glob += "?*";
      i = pattern.find('}', i);
    } else {
      glob += pattern[i];
    }
  }
  return glob;
}

}  // namespace

const std::vector<Parameter>& common_parameters() {
  using enum ValueType;
  static const std::vector<Parameter> parameters = {
      {.name = "run_count",
       .type = Integer,
       .fallback = "1",
       .help = "Times to repeat the benchmark.",
       .minimum = 1},
      {.name = "duration",
       .type = Real,
       .fallback = "0",
       .help = "Seconds to sample each figure for; 0 samples until the figure is sure.",
       .minimum = 0},
      {.name = "target_error",
       .type = Real,
       .help = "Stop sampling once the median is known within this many percent; unset means 0.25.",
       .minimum = 0},
      {.name = "time_cap",
       .type = Real,
       .help = "Seconds after which to stop sampling a figure that is not yet sure.",
       .minimum = 0},
      {.name = "min_time",
       .type = Real,
       .help = "Seconds to sample a figure for, however soon it is sure.",
       .minimum = 0},
      {.name = "timing",
       .fallback = "batch",
       .help = "Of GPU work. batch: back to back, between two events. cold: each call alone, after an L2 "
               "flush. cpu: the host's clock.",
       .choices = {"batch", "cold", "cpu"}},
      {.name = "numa", .type = Integer, .help = "NUMA node whose CPUs run the benchmark.", .minimum = 0},
      {.name = "log_raw_data", .type = Flag, .help = "Write samples to rawdata.log instead of results.json."},
      {.name = "log_flushing", .type = Flag, .help = "No effect: logs are always written as things happen."},
      {.name = "tolerant_fail", .type = Flag, .help = "No effect: a failed case never stops the others."},
      {.name = "bin_dir", .type = Line, .help = "No effect: benchmarks are built in."},
  };
  return parameters;
}

const Parameter* find_parameter(const Descriptor& benchmark, std::string_view name) {
  for (const auto* parameters : {&benchmark.parameters, &common_parameters()}) {
    if (const auto found = std::ranges::find(*parameters, name, &Parameter::name);
        found != parameters->end()) {
      return &*found;
    }
  }
  return nullptr;
}

std::vector<std::string> parameter_names(const Descriptor& benchmark) {
  std::vector<std::string> names;
  for (const auto* parameters : {&benchmark.parameters, &common_parameters()}) {
    for (const Parameter& parameter : *parameters) {
      if (!contains(names, parameter.name)) {
        names.push_back(parameter.name);
      }
    }
  }
  return names;
}

const Metric* find_metric(const Descriptor& benchmark, std::string_view name) {
  const std::string terminated(name);
  const auto found = std::ranges::find_if(benchmark.metrics, [&](const Metric& metric) {
    return fnmatch(as_glob(metric.name).c_str(), terminated.c_str(), 0) == 0;
  });
  return found == benchmark.metrics.end() ? nullptr : &*found;
}

std::string_view to_string(Scope scope) {
  return std::array{"GPU", "node", "group"}.at(static_cast<std::size_t>(scope));
}

std::string_view to_string(Better better) {
  return std::array{"higher", "lower", "neither"}.at(static_cast<std::size_t>(better));
}

std::string describe_type(const Parameter& parameter) {
  if (!parameter.choices.empty()) {
    return fmt::format("{} of {}", parameter.is_list ? "any" : "one", join(parameter.choices, ", "));
  }
  const std::string item = std::array{"flag", "integer", "number", "size", "word", "string"}.at(
      static_cast<std::size_t>(parameter.type));
  return parameter.is_list ? fmt::format("list of {}s", item) : item;
}

}  // namespace sb
