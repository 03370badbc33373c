#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "diagnose/rules/expression.hpp"

namespace sb {

/// A criterion met a value that it cannot work on, as in a division by zero.
class CriterionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rule's test, written as a Python lambda. It is parsed and interpreted, and can only compute.
class Criterion {
 public:
  struct Collection;
  /// True and False are 1 and 0.
  using Value = std::variant<double, std::string_view, std::shared_ptr<const Collection>>;

  /// A list, or a map with a key for each value.
  struct Collection {
    bool is_map = false;
    std::vector<std::string_view> keys;
    std::vector<Value> values;
  };

  /// Throws InputError, also for one whose result is not true or false.
  explicit Criterion(std::string text);

  /// As the user wrote it.
  const std::string& text() const { return text_; }
  /// The names in `label["name"]`.
  std::vector<std::string> labels() const;

  /// It may take up to a million steps for one value.
  bool has_loops() const { return has_loops_; }

  // These throw CriterionError.
  bool is_met(double x) const;
  bool is_met(const Value& label) const;

 private:
  std::string text_;
  Expression body_;
  bool has_loops_;
};

}  // namespace sb
