#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/hardware.hpp"
#include "core/plan.hpp"
#include "core/result.hpp"

// The output of `sb bench`: a row for each figure, and one for each thing skipped or gone wrong.
namespace sb {

struct Sweep {
  const Descriptor* benchmark = nullptr;
  /// The parameters that get a column.
  std::vector<std::string> axes;
  /// A step for each point.
  Plan plan;
  Hardware hardware;
  std::vector<Result> results;
};

std::string sweep_markdown(const Sweep& sweep);
std::string sweep_csv(const Sweep& sweep);
/// With the samples too. `sb compare` reads it.
std::string sweep_json(const Sweep& sweep);

}  // namespace sb
