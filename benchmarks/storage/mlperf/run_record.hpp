#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/storage/mlperf/recipe.hpp"

// What a run did, and MLPerf Storage v1.0's formulas for it.
namespace sb::mlperf {

struct Period {
  /// Unix time.
  double start = 0;
  double seconds = 0;
};

struct Epoch {
  /// From the first request for a batch to the end of the last step.
  Period steps;
  /// For each accelerator, the seconds that it waited for each step's batch. Waits for other accelerators are
  /// not in it.
  std::vector<std::vector<double>> loads;
  std::optional<Period> checkpoint;
};

struct Host {
  std::string name;
  std::string cpu_model;
  std::int64_t cpu_count = 0;
  std::int64_t memory_bytes = 0;
};

struct RunRecord {
  Recipe recipe;
  std::int64_t files = 0;
  /// The host of each accelerator; those of a host are neighbours.
  std::vector<Host> accelerators;
  std::vector<Epoch> epochs;
  /// What a reader of the figures has to know.
  std::vector<std::string> notes;

  /// Each once.
  std::vector<Host> hosts() const;
  double bytes_read_by(const Host& host) const;
  bool could_be_cached(const Host& host) const { return bytes_read_by(host) < host.memory_bytes; }

  /// Percent. The first step is left out.
  double utilisation(const Epoch& epoch, std::size_t accelerator) const;
  /// Samples a second of one accelerator. The first step is in it.
  double throughput(const Epoch& epoch) const;
  // Of the whole job, for each epoch.
  std::vector<double> utilisations() const;
  std::vector<double> throughputs() const;
};

}  // namespace sb::mlperf
