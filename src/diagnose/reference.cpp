#include "diagnose/reference.hpp"

#include <algorithm>

#include "config/yaml.hpp"

namespace sb {
namespace {

Regex whole_match(const yaml::Node& node) {
  const std::string& text = node.text();
  return located(node.location, node.key, [&] { return Regex("^(?:" + text + ")$"); });
}

double positive(const yaml::Node& node) {
  if (node.real() <= 0) {
    node.fail("must be above 0");
  }
  return node.real();
}

}  // namespace

bool Reference::holds_for(const std::string& gpu_model, const Column& column, const FleetNode& node) const {
  if (!model.matches(gpu_model) || !metric.matches(column.meaning.generic_name)) {
    return false;
  }
  const auto is_unusual = [&](const TaskRecord* task) {
    const auto is_set = [&](const std::string& name) { return task->step->arguments.contains(name); };
    const auto shares_gpu = [&](const TaskRecord& other) {
      return other.step == task->step && other.rank != task->rank && other.gpu && other.gpu == task->gpu;
    };
    return std::ranges::any_of(unless, is_set) || std::ranges::any_of(node.tasks, shares_gpu);
  };
  return std::ranges::none_of(node.tasks_of(column.meaning), is_unusual);
}

std::vector<Reference> load_references(const std::filesystem::path& path) {
  const yaml::Node file = yaml::load(path);
  std::vector<Reference> references;
  for (const yaml::Node& set : file.at("references").items()) {
    set.allow_only({"gpu", "source", "margin", "unless", "figures"});
    std::ignore = set.at("source").text();
    const yaml::Node* unless = set.find("unless");
    for (const yaml::Node& figure : set.at("figures").members()) {
      yaml::Node name = figure;
      name.scalar = figure.key;
      references.push_back({.model = whole_match(set.at("gpu")),
                            .metric = whole_match(name),
                            .typical = positive(figure),
                            .margin = positive(set.at("margin")) / 100,
                            .unless = unless != nullptr ? unless->texts() : std::vector<std::string>{}});
    }
  }
  return references;
}

}  // namespace sb
