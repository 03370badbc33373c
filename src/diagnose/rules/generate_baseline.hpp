#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "diagnose/rules/rule.hpp"
#include "diagnose/rules/summary.hpp"

namespace sb {

struct GeneratedBaseline {
  struct Figure {
    double value = 0;
    /// Counts and fingerprints are never rounded.
    bool is_exact = false;
  };

  std::map<std::string, Figure> figures;
  std::vector<Problem> problems;
};

/// SuperBench's way: the mean of each pool of the summary rules. With diagnosis rules, only of the pools that
/// they select, and after dropping again and again the values that break them.
GeneratedBaseline generate_baseline(const Fleet& fleet, std::span<const SummaryRule> summary_rules,
                                    std::span<const Rule> diagnosis_rules);

}  // namespace sb
