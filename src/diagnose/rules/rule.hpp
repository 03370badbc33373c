#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/rules/criterion.hpp"
#include "diagnose/rules/pattern.hpp"

namespace sb {

struct Rule {
  enum class Function {
    Value,
    Variance,
    FailureCheck,
    MultiRules,
    /// `store` without criteria: keeps the values for a later multi_rules.
    KeepValues,
  };

  std::string name;
  Location location;
  Function function = Function::Value;
  std::optional<Criterion> criterion;
  std::string category;
  std::vector<MetricPattern> patterns;
  /// Its violations are counted for a later multi_rules, and fail no node themselves.
  bool store = false;
  /// For multi_rules: the positions of the stored rules that it reads.
  std::vector<int> inputs;

  /// Throws CriterionError, and InputError once `limit` is passed.
  template <class Argument>
  bool is_broken_by(const Argument& argument, const TimeLimit& limit) const {
    if (criterion->has_loops()) {
      limit.check(location, name);
    }
    return criterion->is_met(argument);
  }
};

/// Reads a diagnosis rule file. Throws InputError.
std::vector<Rule> load_rules(const std::filesystem::path& path);

}  // namespace sb
