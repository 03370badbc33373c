#pragma once

#include "core/allowance.hpp"
#include "core/plan.hpp"

namespace sb {

/// Counts what a config's entries expand to, those that are off too. Throws InputError past the limits.
class PlanSize {
 public:
  PlanSize();

  void add(const Step& step, const Location& location);
  void add(const Assignments& env, const Location& location);

 private:
  void add(std::string_view text, const Location& location);

  Allowance steps_;
  Allowance bytes_;
};

}  // namespace sb
