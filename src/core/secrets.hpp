#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/plan.hpp"

namespace sb {

/// Keeps the values of variables such as HF_TOKEN or DB_PASSWORD out of what is stored and shown.
class Secrets {
 public:
  /// Remembers `value` if `name` says that it is a secret.
  void note(std::string_view name, std::string_view value);
  /// Notes each `NAME=value` and `--name=value` in a command line.
  void note_assignments(std::string_view text);
  void note(const Step& step);

  std::string masked(std::string text) const;
  Plan masked(Plan plan) const;

 private:
  std::set<std::string, std::greater<>> values_;
};

}  // namespace sb
