#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/plan.hpp"

namespace sb {

/// Keeps the values of variables such as HF_TOKEN or DB_PASSWORD out of what is stored and shown.
class Secrets {
 public:
  /// Remembers `value` if `name` says that it is a secret, and the password of any URL in it.
  void note(std::string_view name, std::string_view value);
  /// Notes each `NAME=value`, `--name=value` and `--name value` in a command line.
  void note_assignments(std::string_view text);
  void note(const Step& step);

  std::size_t count() const { return values_.size(); }

  std::string masked(std::string text) const;
  Plan masked(Plan plan) const;

 private:
  /// Longest first, so that a secret inside another leaves no part of that one showing.
  struct LongestFirst {
    bool operator()(const std::string& one, const std::string& other) const;
  };

  void add(std::string_view value);

  std::set<std::string, LongestFirst> values_;
};

}  // namespace sb
