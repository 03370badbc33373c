#pragma once

#include <deque>
#include <map>
#include <string>

#include "benchmarks/runners.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/recording_uplink.hpp"

namespace sb::test {

/// Runs a benchmark's ranks as threads of this process. The hosts are called a, b, c and so on.
class Group {
 public:
  explicit Group(int hosts, int ranks_per_host = 1);

  /// Arguments are written as in a config. Unless they say otherwise, each figure is sampled briefly.
  void run(const std::string& benchmark, std::map<std::string, std::string> arguments = {});

  RecordingUplink& rank(int group_rank) { return ranks_.at(group_rank); }
  std::vector<Outcome> outcomes() const;
  /// What all ranks reported.
  std::vector<std::string> metrics() const;
  std::string problems() const;

  /// Set for every rank, beside LOCAL_RANK and NODE_RANK.
  Variables variables;
  std::span<const Runner> runners = host_runners();

 private:
  std::deque<RecordingUplink> ranks_;
};

/// For `plant_fault`.
void flip_last_bit(std::span<std::byte> output);

}  // namespace sb::test
