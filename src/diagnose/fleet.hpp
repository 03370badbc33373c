#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/records.hpp"
#include "diagnose/meaning.hpp"

namespace sb {

/// The value of a metric that a node does not have.
inline constexpr double absent = std::numeric_limits<double>::quiet_NaN();
/// Stands for a NaN or an infinity in the input.
inline constexpr double garbled = std::numeric_limits<double>::infinity();

/// Of nodes times metrics.
inline constexpr std::size_t most_cells = 1'000'000'000;

/// Throws InputError past the limit.
void check_metric_count(std::size_t count);

/// What the samples behind one node's figure show. Shares are fractions of one.
struct Steadiness {
  int node = 0;
  float spread = 0;
  /// Half the width of the figure's confidence interval.
  float error = 0;
  /// The area between the samples' distribution and their median, on the slow side.
  float lost_time = 0;
  /// A few samples, taken in a blink or far apart, so that their spread says little.
  bool is_glimpse = false;
  /// The GPU's clock and throttle reasons as a clause, if it was throttled.
  std::string throttling;
};

/// One metric over all nodes. Only the stretch from its first node to its last is held, since a figure of
/// two hosts has a name of its own.
struct Column {
  std::string name;
  Meaning meaning;
  int first_node = 0;
  std::vector<double> values;
  /// In the order of the nodes.
  std::vector<Steadiness> evidence;

  int end_node() const { return first_node + static_cast<int>(values.size()); }
  double at(int node) const {
    return node >= first_node && node < end_node() ? values[node - first_node] : absent;
  }
  /// False for an absent or garbled value, and for the mark of a failure.
  bool is_measurement(double value) const {
    return std::isfinite(value) && (value != -1 || !meaning.marks_failure);
  }
  std::vector<double> measurements() const;
  const Steadiness* evidence_of(int node) const;
  /// A figure that was measured again goes with its later samples.
  void set_evidence(Steadiness steadiness);
  /// Those of `nodes`, which are in order, that lie in the stretch held.
  std::span<const int> within(std::span<const int> nodes) const;
};

/// One fingerprint of one GPU.
struct Print {
  int node = 0;
  int column = 0;
  double basis = 0;
  double value = 0;
};

/// One rank's share of a step.
struct TaskRecord {
  const Step* step = nullptr;
  int rank = 0;
  Outcome outcome = Outcome::Passed;
  /// Its position in the node's `gpus_used`.
  std::optional<int> gpu;
  std::vector<Problem> problems;
};

struct FleetNode {
  /// The host's name; where several inputs hold the host, the later ones add their own name.
  std::string name;
  std::string host;
  std::optional<Hardware> hardware;
  /// Set if sb ran the node, and so recorded what follows.
  std::shared_ptr<const Plan> plan;
  std::vector<Problem> problems;
  std::vector<TaskRecord> tasks;
  std::vector<Gpu> gpus_used;
  bool has_values = false;

  void take_record(NodeRecord record, std::shared_ptr<const Plan> run_plan);
  /// The tasks that stand behind a metric.
  std::vector<const TaskRecord*> tasks_of(const Meaning& meaning) const;
};

/// Nodes of like hardware, which can be compared with one another.
struct Cohort {
  /// Empty if unknown, or if they have none.
  std::string gpu_model;
  std::vector<int> nodes;
};

/// All that was read of one or more runs. Nodes and columns are referred to by their position here.
class Fleet {
 public:
  std::vector<FleetNode> nodes;
  std::vector<Column> columns;
  /// What is wrong with a run as a whole.
  std::vector<Problem> problems;
  /// The hosts of each group of a pattern, by `{step}/{round}_{group}`.
  std::map<std::string, std::vector<std::string>> pattern_groups;
  /// The nodes of a group across hosts, by its step and the node that reported for it.
  std::map<std::pair<std::string, int>, std::vector<int>> teams;
  /// Fingerprints that differ from their column's, from other times that the step ran.
  std::vector<Print> other_prints;

  int node_count() const { return static_cast<int>(nodes.size()); }
  int column_count() const { return static_cast<int>(columns.size()); }
  std::size_t value_count() const { return values_; }
  /// Throws InputError past the limits on size.
  int add_node(const std::string& host, const std::string& source);
  /// Adds the column if it is new.
  int column_named(std::string_view name);
  std::optional<int> find_column(std::string_view name) const;
  std::optional<int> find_node(std::string_view name) const;
  /// A guess at how many nodes there will be, which spares the columns from growing again and again.
  void expect_nodes(std::size_t count) { expected_nodes_ = count; }
  /// Nodes must come in order. Throws InputError for a second value, and past the limit on size.
  void set(int node, int column, double value);
  /// Takes a node's value from one column to another.
  void move(int node, int from, int to);

  /// The largest comes first.
  std::vector<Cohort> cohorts() const;

 private:
  std::map<std::string, int, std::less<>> column_by_name_;
  std::map<std::string, int, std::less<>> node_by_name_;
  std::size_t values_ = 0;
  std::size_t gaps_ = 0;
  std::size_t expected_nodes_ = 0;
};

}  // namespace sb
