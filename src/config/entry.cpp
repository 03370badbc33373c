#include "config/entry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

/// SuperBench leaves a parameter that is false off the command line, whatever its type.
bool is_left_out(const yaml::Node& value, const Parameter& parameter) {
  const std::string word = lower_case(value.scalar);
  return (word == "false" || word == "no" || word == "off") && !value.quoted &&
         parameter.type != ValueType::Flag && !parameter.required && !contains(parameter.choices, word);
}

GivenArguments read_arguments(const yaml::Node& entry, const Descriptor& benchmark) {
  GivenArguments given;
  const yaml::Node* parameters = entry.find("parameters");
  for (const yaml::Node& member : parameters != nullptr ? parameters->members() : std::vector<yaml::Node>{}) {
    const Parameter* parameter = find_parameter(benchmark, member.key);
    if (parameter == nullptr) {
      throw InputError(member.location,
                       unknown_name(benchmark.name + " parameter", member.key, parameter_names(benchmark)));
    }
    if (const std::vector<std::string> written = member.texts();
        !written.empty() && !is_left_out(member, *parameter)) {
      given[member.key] =
          located(member.location, member.key, [&] { return checked_items(*parameter, written); });
    }
  }
  located(entry.location, entry.key, [&] { check_arguments(benchmark, given); });
  return given;
}

/// Finds what `name` under `framework` is in the catalogue, and gives the step its defaults.
void choose_benchmark(const yaml::Node& entry, const yaml::Node& named_at, const std::string& framework,
                      const std::string& name, Step& step) {
  step.benchmark = framework == "none" ? name : fmt::format("{}-{}", framework, name);
  const Descriptor* benchmark = find_benchmark(name);
  if (benchmark != nullptr && (framework == "none" || framework == "pytorch")) {
    take_defaults(*benchmark, step);
    step.arguments = read_arguments(entry, *benchmark);
  } else if (benchmark != nullptr) {
    step.unavailable = fmt::format("sb does not run {}", framework);
  } else if (const auto reason = why_unavailable(name)) {
    step.unavailable = *reason;
  } else {
    throw InputError(named_at.location, unknown_name("benchmark", name, config_names()));
  }
}

/// A step for each framework and model, before modes.
std::vector<Step> read_benchmarks(const yaml::Node& entry, const Step& common) {
  const std::string name = split(entry.key, ':').front();
  const bool is_model_group = name == "model-benchmarks" || (name == entry.key && name.ends_with("_models"));
  if (!is_model_group && entry.find("models") != nullptr) {
    entry.at("models").fail("only an entry named 'model-benchmarks' or '..._models' takes models");
  }
  const std::vector<std::string> known_frameworks = {"none", "pytorch", "onnxruntime", "tf1", "tf2"};
  const yaml::Node fallback{.kind = yaml::Kind::Scalar, .scalar = is_model_group ? "pytorch" : "none"};
  const yaml::Node* frameworks = entry.find("frameworks");

  std::vector<Step> steps;
  for (const yaml::Node& framework : (frameworks != nullptr ? *frameworks : fallback).items()) {
    framework.choice("framework", known_frameworks);
    for (const yaml::Node& model : is_model_group ? entry.at("models").items() : std::vector{entry}) {
      Step step = common;
      step.name =
          is_model_group ? fmt::format("{}/{}-{}", entry.key, framework.text(), model.text()) : entry.key;
      if (std::ranges::find(steps, step.name, &Step::name) != steps.end()) {
        model.fail(fmt::format("'{}' would run twice under one name", step.name));
      }
      choose_benchmark(entry, model, framework.text(), is_model_group ? model.text() : name, step);
      steps.push_back(std::move(step));
    }
  }
  if (steps.empty()) {
    entry.fail("an empty list of frameworks or models leaves nothing to run");
  }
  return steps;
}

std::optional<double> read_timeout(const yaml::Node* timeout) {
  if (timeout != nullptr && timeout->real() < 0) {
    timeout->fail("cannot be negative");
  }
  return timeout != nullptr && timeout->real() > 0 ? std::optional(timeout->real()) : std::nullopt;
}

}  // namespace

void take_defaults(const Descriptor& benchmark, Step& step) {
  step.benchmark = benchmark.name;
  step.grouping = benchmark.scope == Scope::Group ? Grouping::AcrossHosts : Grouping::None;
  step.parallel = !benchmark.one_at_a_time;
}

void check_entry_keys(const yaml::Node& entry) {
  entry.allow_only({"enable", "timeout", "modes", "frameworks", "models", "parameters"});
}

bool is_enabled(const yaml::Node& entry) {
  const auto enable = std::ranges::find(entry.members(), "enable", &yaml::Node::key);
  if (enable == entry.members().end()) {
    return false;
  }
  // It is what a template or a shell variable leaves when it is not filled in.
  if (enable->kind == yaml::Kind::Null) {
    enable->fail(fmt::format("is empty for '{}'; write true or false", entry.key));
  }
  return enable->flag();
}

std::vector<Step> read_entry(const yaml::Node& entry, PlanSize& size) {
  constexpr std::size_t longest_name = 200;
  if (entry.key.find('/') != std::string::npos || printable(entry.key) != entry.key ||
      entry.key.size() > longest_name) {
    entry.fail(fmt::format("an entry names a folder: no '/', no control characters, at most {} bytes",
                           longest_name));
  }
  const Step common{.entry = entry.key, .timeout_seconds = read_timeout(entry.find("timeout"))};
  std::vector<Step> benchmarks = read_benchmarks(entry, common);
  const std::vector<yaml::Node> modes =
      entry.find("modes") != nullptr ? entry.at("modes").items() : std::vector<yaml::Node>{};
  if (modes.empty()) {
    std::ranges::for_each(benchmarks, [&](const Step& step) { size.add(step, entry.location); });
    return benchmarks;
  }

  std::vector<Step> steps;
  int first_rank = 0;
  for (const yaml::Node& mode : modes) {
    for (Step step : benchmarks) {
      apply_mode(mode, step);
      step.first_rank = first_rank;
      size.add(step, mode.location);
      steps.push_back(std::move(step));
    }
    if (!steps.back().ranks_per_host && &mode != &modes.back()) {
      mode.fail("a mode that another follows needs 'proc_num', so that their ranks get distinct numbers");
    }
    first_rank += steps.back().ranks_per_host.value_or(0);
  }
  return steps;
}

}  // namespace sb
