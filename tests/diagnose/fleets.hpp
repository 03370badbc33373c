#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnose/diagnosis.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/sandbox.hpp"

namespace sb::test {

/// Each node's figures, by its name.
using Nodes = std::map<std::string, Metrics>;

/// Healthy four-GPU nodes n0, n1, ..., whose figures scatter by 0.4%, and launch times by 2%.
Nodes healthy_nodes(int count, unsigned seed = 1);

/// Multiplies the figures whose names hold `text`.
void scale(Metrics& figures, const std::string& text, double factor);

std::string json_object(const Metrics& figures);
std::string json_lines(const Nodes& nodes);

Fleet fleet_of(const Nodes& nodes);
Baseline baseline_of(const Metrics& figures);

struct Judged {
  Verdict verdict = Verdict::Healthy;
  /// Sentences, by severity.
  std::vector<std::string> faults;
  std::vector<std::string> doubts;
  std::vector<std::string> notes;
};

Judged judged(const Fleet& fleet, const Standards& standards = {});
Judged judged(const Nodes& nodes, const Standards& standards = {});

/// A rule file of these rules, each a name and a flow map on a line of its own.
std::string rule_file(const std::vector<std::string>& rules);

}  // namespace sb::test
