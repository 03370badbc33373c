#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/arguments.hpp"

namespace sb {

/// Settings in the order written; their values may hold `{proc_rank}`, `$NAME` and `$(( ))`.
using Assignments = std::vector<std::pair<std::string, std::string>>;

enum class PatternType { AllNodes, PairWise, KBatch, TopoAware };

/// How the hosts of a step are formed into groups.
struct Pattern {
  PatternType type = PatternType::AllNodes;
  int batch = 0;
  /// Metrics carry the numbers of their round and group. False where `node_num` alone cut the hosts up.
  bool numbered = true;
  /// For topo-aware: files on the front end, and the range of hops. Without `ibstat` the hosts are asked.
  std::string ibnetdiscover;
  std::string ibstat;
  int min_distance = 2;
  int max_distance = 6;
};

/// Which ranks of a step work together.
enum class Grouping { None, WithinHost, AcrossHosts };

/// In seconds.
struct Monitor {
  int sample_duration = 10;
  int sample_interval = 1;
};

/// One benchmark in one mode. It names no hardware, so the same plan holds for every host.
struct Step {
  /// The config's key, which names the folder: `nccl-bw:nvlink`, `gpt_models`.
  std::string entry;
  /// What metrics start with: the entry, or `gpt_models/pytorch-gpt2-large` in a model group.
  std::string name;
  /// The descriptor's name.
  std::string benchmark;
  GivenArguments arguments;
  /// Why sb cannot run it; empty if it can.
  std::string unavailable;
  /// Set in built-in suites: what the hardware lacks is left out, and is no gap in the verdict.
  bool optional = false;

  Grouping grouping = Grouping::None;
  std::optional<Pattern> pattern;
  /// Unset: the benchmark's scope and the host's hardware decide.
  std::optional<int> ranks_per_host;
  /// An entry's later modes go on numbering where the earlier ones stopped.
  int first_rank = 0;
  bool parallel = true;
  std::string prefix;
  Assignments env;
  std::optional<double> timeout_seconds;
  std::optional<Monitor> monitor;
  /// Under a budget, it starts only while this much time is left: its own, and that of better steps to come.
  double needed_seconds = 0;
};

struct Plan {
  /// Hosts and steps are referred to by their position here.
  std::vector<std::string> hosts;
  std::vector<Step> steps;
  bool wants_system_info = false;
  /// Set in built-in suites: hosts that their own checks show faulty stay out of steps across hosts.
  bool screens_hosts = false;
  std::optional<double> budget_seconds;
};

}  // namespace sb
