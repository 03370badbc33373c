#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "diagnose/fleet.hpp"

namespace sb {

/// What a healthy part gives. Shares are fractions of one.
struct Expectation {
  double value = 0;
  /// How far it may stray between runs, where the samples behind it are known.
  double noise = 0;
  std::optional<double> lost_time;
};

struct Baseline {
  /// The file or folder that it came from.
  std::string source;
  /// Empty if unknown.
  std::string gpu_model;
  std::map<std::string, Expectation, std::less<>> figures;

  /// By the exact name, then without the rank, then without the run too, then as rank 0. Null if none fits.
  const Expectation* find(const Column& column) const;
};

}  // namespace sb
