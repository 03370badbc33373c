#pragma once

#include <string>
#include <vector>

#include "diagnose/run_records.hpp"

namespace sb {

/// The values are the exit codes.
enum class Verdict { Healthy = 0, Faulty = 1, CouldNotTell = 2 };

struct Finding {
  /// Empty for one about the run as a whole.
  std::string node;
  Problem problem;
};

struct Diagnosis {
  std::vector<std::string> nodes;
  std::vector<Finding> findings;

  Verdict verdict() const;
};

/// Judges what the hosts reported: wrong data, crashes, hangs, and all that was not measured.
Diagnosis diagnose(const RunRecords& records);

}  // namespace sb
