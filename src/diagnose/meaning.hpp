#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/descriptor.hpp"

namespace sb {

enum class Role {
  Figure,      ///< Compared with others of its kind.
  ReturnCode,  ///< 0 is success.
  PassFlag,    ///< Must be 1.
  ErrorCount,  ///< Must be 0.
  Setting,     ///< Known to say nothing of health, or nothing as a figure.
  Unknown,     ///< Only a rule can judge it.
};

/// The piece of a node that a metric is about.
struct Part {
  enum class Kind { Node, Rank, Gpu, GpuLink, Nic, Disk, Numa };

  Kind kind = Kind::Node;
  int index = 0;
  /// The far end of a link.
  int peer = 0;
  /// For a part that goes by name.
  std::string name;

  auto operator<=>(const Part&) const = default;
};

/// How far a figure strays between healthy parts, as a share of it, until measurements say better.
namespace usual_scatter {
inline constexpr double steady = 0.01;
/// What the host's scheduler can disturb: latencies, CPUs and disks.
inline constexpr double jittery = 0.03;
/// High percentiles and small messages.
inline constexpr double tail = 0.05;
}  // namespace usual_scatter

/// What can be told of a metric from its name, `{step}[/{run}]/{metric}[:{rank}]`.
struct Meaning {
  /// `nccl-bw:nvlink`, or `gpt_models/pytorch-gpt2-large`.
  std::string step;
  /// The name without run and rank.
  std::string plain_name;
  /// The same without annotation: `nccl-bw/allreduce_8_busbw`.
  std::string generic_name;
  std::optional<int> rank;

  Role role = Role::Unknown;
  /// What the descriptor adds to that.
  MetricRole declared = MetricRole::Figure;
  Better better = Better::Neither;
  std::string unit;
  /// What findings call it. Metrics with one subject share their causes.
  std::string subject;
  std::string_view advice;
  double scatter = usual_scatter::steady;
  /// Some tools print so few digits that a difference of this much is only rounding.
  double resolution = 0;
  /// Whether -1 is the mark of a failed measurement.
  bool marks_failure = true;

  Part part;
  /// The name with `*` for the part or group, which it shares with its siblings; empty if it has none.
  std::string family;
  /// Healthy siblings may differ, by their place in the machine.
  bool depends_on_place = false;
  /// Several hosts made it together, so it says nothing of the one that reports it.
  bool of_group = false;
  /// It speaks of its own rank, even in a step across hosts.
  bool is_ranks_own = false;
  /// `{server}_{client}`, or the one host that was called.
  std::string hosts;
  /// `{round}_{group}` under a pattern.
  std::string pattern_group;

  /// For a point of a sweep over sizes: the name with `{size}` in its place, and the size.
  std::string curve;
  std::int64_t bytes = 0;

  /// The value of a return code, pass flag or error count when all went well; unset for other metrics.
  std::optional<double> success() const;
  bool is_hash() const {
    return declared == MetricRole::Fingerprint || declared == MetricRole::FingerprintBasis;
  }
  bool is_jittery() const { return scatter > usual_scatter::steady; }
};

/// Descriptors come first; SuperBench's other and older names are known by their looks.
Meaning meaning_of(std::string_view name);

/// Drops a final `:digits`, and nothing else.
std::string_view without_rank(std::string_view name);

/// The text before the first `/` or `:`.
std::string_view benchmark_of(std::string_view name);

}  // namespace sb
