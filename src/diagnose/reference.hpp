#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/regex.hpp"
#include "diagnose/fleet.hpp"

namespace sb {

/// What a GPU model is known to reach; see configs/reference.yaml.
struct Reference {
  Regex model;
  /// Matches a metric's name without annotation, run and rank.
  Regex metric;
  double typical = 0;
  /// The share by which a healthy card may fall short.
  double margin = 0;
  /// It does not hold for a step that sets one of these parameters.
  std::vector<std::string> unless;

  /// Never where several ranks share a GPU.
  bool holds_for(const std::string& gpu_model, const Column& column, const FleetNode& node) const;
};

/// Throws InputError.
std::vector<Reference> load_references(const std::filesystem::path& path);

}  // namespace sb
