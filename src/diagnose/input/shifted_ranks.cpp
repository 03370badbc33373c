#include "diagnose/input/shifted_ranks.hpp"

#include <fmt/core.h>

namespace sb {
namespace {

/// The columns of one metric, by rank.
using Ranks = std::map<int, int>;

struct RankedStep {
  Ranks return_codes;
  std::map<std::string, Ranks> metrics;
};

std::map<std::string, RankedStep> ranked_steps(const Fleet& fleet) {
  std::map<std::string, RankedStep> steps;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    const Meaning& meaning = column.meaning;
    if (meaning.rank && meaning.role == Role::ReturnCode) {
      steps[meaning.step].return_codes[*meaning.rank] = position;
    } else if (meaning.rank && meaning.part.kind != Part::Kind::Nic && !meaning.of_group) {
      steps[meaning.step].metrics[std::string(without_rank(column.name))][*meaning.rank] = position;
    }
  }
  return steps;
}

/// `passed` are the ranks that the node's values belong to, if it has that many and they start at 0.
void restore(int node, const std::string& metric, const Ranks& columns, std::span<const int> passed,
             Fleet& fleet) {
  std::vector<int> held;
  for (const auto& [rank, column] : columns) {
    if (!std::isnan(fleet.columns[column].at(node))) {
      if (rank != std::ssize(held)) {
        return;
      }
      held.push_back(column);
    }
  }
  for (std::size_t at = held.size() == passed.size() ? held.size() : 0; at-- > 0;) {
    fleet.move(node, held[at], fleet.column_named(fmt::format("{}:{}", metric, passed[at])));
  }
}

}  // namespace

void restore_shifted_ranks(const NodesByHost& nodes, Fleet& fleet) {
  std::vector<int> passed;
  std::vector<int> positions;
  positions.reserve(nodes.size());
  for (const auto& [host, node] : nodes) {
    positions.push_back(node);
  }
  for (const auto& [name, step] : ranked_steps(fleet)) {
    for (const int node : positions) {
      passed.clear();
      bool any_failed = false;
      for (const auto& [rank, column] : step.return_codes) {
        const double code = fleet.columns[column].at(node);
        any_failed = any_failed || std::abs(code) > 0;
        if (code == 0) {
          passed.push_back(rank);
        }
      }
      if (any_failed) {
        for (const auto& [metric, columns] : step.metrics) {
          restore(node, metric, columns, passed, fleet);
        }
      }
    }
  }
}

}  // namespace sb
