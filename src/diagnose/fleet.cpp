#include "diagnose/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace sb {
namespace {

constexpr std::size_t most_nodes = 200'000;
/// Gaps take as much memory as values, so that a small file could take it all.
constexpr std::size_t free_gaps = 10'000'000;
constexpr std::size_t gaps_for_each_value = 10;
constexpr std::size_t longest_name = 1000;
/// A metric that this many nodes have is likely on all of them.
constexpr std::size_t surely_common = 16;

std::optional<int> position_in(const std::map<std::string, int, std::less<>>& positions,
                               std::string_view name) {
  const auto found = positions.find(name);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

void check_length(std::string_view name) {
  if (name.size() > longest_name) {
    throw InputError(fmt::format("the name '{:.40}...' is past the limit of {} bytes", name, longest_name));
  }
}

}  // namespace

void check_metric_count(std::size_t count) {
  constexpr std::size_t most_metrics = 2'000'000;
  if (count > most_metrics) {
    throw InputError(fmt::format("there are more metrics than the limit of {}", most_metrics));
  }
}

std::vector<double> Column::measurements() const {
  std::vector<double> measured;
  measured.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(measured),
                       [&](double value) { return is_measurement(value); });
  return measured;
}

const Steadiness* Column::evidence_of(int node) const {
  const auto found = std::ranges::lower_bound(evidence, node, {}, &Steadiness::node);
  return found != evidence.end() && found->node == node ? &*found : nullptr;
}

void Column::set_evidence(Steadiness steadiness) {
  const auto place = std::ranges::lower_bound(evidence, steadiness.node, {}, &Steadiness::node);
  if (place != evidence.end() && place->node == steadiness.node) {
    *place = std::move(steadiness);
  } else {
    evidence.insert(place, std::move(steadiness));
  }
}

std::span<const int> Column::within(std::span<const int> nodes) const {
  return {std::ranges::lower_bound(nodes, first_node), std::ranges::lower_bound(nodes, end_node())};
}

void FleetNode::take_record(NodeRecord record, std::shared_ptr<const Plan> run_plan) {
  plan = std::move(run_plan);
  hardware = std::move(record.hardware);
  problems = hardware ? hardware->problems : std::vector<Problem>{};
  problems.insert(problems.end(), record.problems.begin(), record.problems.end());
  tasks.reserve(record.results.size());
  for (Result& result : record.results) {
    if (result.task.step < 0 || result.task.step >= std::ssize(plan->steps)) {
      throw InputError(fmt::format("the plan has no step {}", result.task.step));
    }
    TaskRecord& task = tasks.emplace_back(TaskRecord{.step = &plan->steps[result.task.step],
                                                     .rank = result.task.rank,
                                                     .outcome = result.outcome,
                                                     .problems = std::move(result.problems)});
    if (result.gpu) {
      const auto known = std::ranges::find_if(gpus_used, [&](const Gpu& gpu) {
        return gpu.index == result.gpu->index && gpu.uuid == result.gpu->uuid;
      });
      task.gpu = static_cast<int>(known - gpus_used.begin());
      if (known == gpus_used.end()) {
        gpus_used.push_back(std::move(*result.gpu));
      }
    }
  }
}

std::vector<const TaskRecord*> FleetNode::tasks_of(const Meaning& meaning) const {
  // The suffix of ib-loopback's figures is the device, which need not be the rank.
  const bool any_rank = !meaning.rank || meaning.part.kind == Part::Kind::Nic;
  std::vector<const TaskRecord*> found;
  for (const TaskRecord& task : tasks) {
    if ((any_rank || task.rank == meaning.rank) && task.step->name == meaning.step) {
      found.push_back(&task);
    }
  }
  return found;
}

int Fleet::add_node(const std::string& host, const std::string& source) {
  check_length(host);
  if (nodes.size() == most_nodes) {
    throw InputError(fmt::format("there are more nodes than the limit of {}", most_nodes));
  }
  std::string name = host;
  while (!node_by_name_.emplace(name, node_count()).second) {
    name += fmt::format(" ({})", source);
  }
  nodes.push_back({.name = std::move(name), .host = host});
  return node_count() - 1;
}

int Fleet::column_named(std::string_view name) {
  if (const auto known = find_column(name)) {
    return *known;
  }
  check_length(name);
  check_metric_count(columns.size() + 1);
  column_by_name_.emplace(name, column_count());
  columns.push_back({.name = std::string(name), .meaning = meaning_of(name)});
  return column_count() - 1;
}

std::optional<int> Fleet::find_column(std::string_view name) const {
  return position_in(column_by_name_, name);
}

std::optional<int> Fleet::find_node(std::string_view name) const {
  return position_in(node_by_name_, name);
}

void Fleet::set(int node, int column, double value) {
  Column& target = columns[column];
  if (target.values.empty()) {
    target.first_node = node;
  }
  const int gap = node - target.end_node();
  if (gap < 0) {
    throw InputError(fmt::format("'{}' is given twice", target.name));
  }
  gaps_ += gap;
  if (++values_ + gaps_ > most_cells) {
    throw InputError(fmt::format("nodes times metrics are past the limit of {}", most_cells));
  }
  if (gaps_ > free_gaps + gaps_for_each_value * values_) {
    throw InputError(
        fmt::format("the nodes have too few metrics in common: the limit is {} gaps for each value",
                    gaps_for_each_value));
  }
  if (target.values.size() == surely_common) {
    target.values.reserve(std::min({expected_nodes_, most_nodes, most_cells / columns.size()}));
  }
  if (gap > 0) {
    target.values.resize(target.values.size() + gap, absent);
  }
  target.values.push_back(value);
  nodes[node].has_values = true;
}

void Fleet::move(int node, int from, int to) {
  const double value = std::exchange(columns[from].values.at(node - columns[from].first_node), absent);
  Column& target = columns[to];
  if (!target.values.empty() && node < target.first_node) {
    target.values.insert(target.values.begin(), target.first_node - node, absent);
    target.first_node = node;
  }
  if (target.values.empty() || node >= target.end_node()) {
    set(node, to, value);
  } else {
    target.values[node - target.first_node] = value;
  }
}

std::vector<Cohort> Fleet::cohorts() const {
  // Counts are rounded up, so that a node that has lost a GPU or a core stays among its like.
  using Kind = std::tuple<std::string, std::size_t, std::string, unsigned>;
  std::map<Kind, Cohort> by_kind;
  const Hardware unknown;
  for (int node = 0; node < node_count(); ++node) {
    if (nodes[node].has_values) {
      const Hardware& hardware = nodes[node].hardware ? *nodes[node].hardware : unknown;
      const std::string model = hardware.gpus.empty() ? "" : hardware.gpus.front().model;
      Cohort& cohort = by_kind[{model, std::bit_ceil(hardware.gpus.size()), hardware.cpu_model,
                                std::bit_ceil(static_cast<unsigned>(std::max(hardware.cores, 0)))}];
      cohort.gpu_model = model;
      cohort.nodes.push_back(node);
    }
  }
  std::vector<Cohort> sorted;
  sorted.reserve(by_kind.size());
  for (auto& [kind, cohort] : by_kind) {
    sorted.push_back(std::move(cohort));
  }
  std::ranges::sort(sorted, {}, [](const Cohort& cohort) {
    return std::pair(-std::ssize(cohort.nodes), cohort.nodes.front());
  });
  return sorted;
}

}  // namespace sb
