#include "diagnose/rules/rule.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace sb {
namespace {

using Function = Rule::Function;

Function function_of(const yaml::Node& node) {
  return static_cast<Function>(
      node.choice("function", {"value", "variance", "failure_check", "multi_rules"}));
}

/// Those named in the criterion; all stored ones if it names none, as in `sum(label.values())`.
std::vector<int> inputs_of(const Criterion& criterion, const std::vector<Rule>& earlier) {
  const std::vector<std::string> labels = criterion.labels();
  std::vector<std::string> stored;
  std::vector<int> inputs;
  for (int position = 0; position < std::ssize(earlier); ++position) {
    if (earlier[position].store) {
      stored.push_back(earlier[position].name);
      if (labels.empty() || contains(labels, stored.back())) {
        inputs.push_back(position);
      }
    }
  }
  for (const std::string& label : labels) {
    if (!contains(stored, label)) {
      throw InputError(unknown_name("stored rule", label, stored) +
                       "; it must come earlier, with 'store: true'");
    }
  }
  if (inputs.empty()) {
    throw InputError("there is no earlier rule with 'store: true' for it to read");
  }
  return inputs;
}

Rule read_rule(const yaml::Node& node, const std::vector<Rule>& earlier) {
  Rule rule{
      .name = node.key, .location = node.location, .category = join(node.at("categories").texts(), ",")};
  rule.store = node.find("store") != nullptr && node.at("store").flag();
  if (rule.store && node.find("criteria") == nullptr) {
    rule.function = Function::KeepValues;
  } else {
    rule.function = function_of(node.at("function"));
    const yaml::Node& criteria = node.at("criteria");
    if (criteria.kind == yaml::Kind::Map) {
      criteria.fail("put it in quotes, since it holds ': '");
    }
    const std::string& text = criteria.text();
    located(criteria.location, fmt::format("the criteria of rule '{}'", rule.name), [&] {
      rule.criterion.emplace(text);
      if (rule.function == Function::MultiRules) {
        rule.inputs = inputs_of(*rule.criterion, earlier);
      } else if (!rule.criterion->labels().empty()) {
        throw InputError("its parameter is a number; only multi_rules reads other rules");
      }
    });
  }
  if (rule.function != Function::MultiRules) {
    rule.patterns = read_patterns(node);
  }
  return rule;
}

}  // namespace

std::vector<Rule> load_rules(const std::filesystem::path& path) {
  const yaml::Node file = yaml::load(path);
  std::vector<Rule> rules;
  for (const yaml::Node& node : rules_in(file)) {
    rules.push_back(read_rule(node, rules));
  }
  return rules;
}

}  // namespace sb
