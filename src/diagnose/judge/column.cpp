#include <algorithm>

#include "core/statistics.hpp"
#include "diagnose/judge/gaps.hpp"
#include "diagnose/judge/stages.hpp"

namespace sb {
namespace {

using Kind = Deviation::Kind;

/// With few nodes, the suspect's own noise is left out: stalls are noisy, and must not excuse themselves.
double typical_noise(const Column& column, std::span<const int> nodes) {
  std::vector<double> noises;
  for (const int node : column.evidence.empty() ? std::vector<int>{} : sample_of(nodes)) {
    if (const Steadiness* evidence = column.evidence_of(node)) {
      noises.push_back(noise_of(*evidence, column.meaning));
    }
  }
  const Better side = column.meaning.is_jittery() ? Better::Higher : Better::Lower;
  return noises.size() < 2 ? 0 : typical_of(std::move(noises), side);
}

bool is_split(std::span<const double> values, double typical, const Meaning& meaning, double least) {
  const double far =
      figure_at(-3 * std::max(least, noise_multiple * meaning.scatter), typical, meaning.better);
  const auto faster = std::ranges::count_if(values, [&](double value) {
    return meaning.better == Better::Higher ? value > far + meaning.resolution : value < far;
  });
  return faster > 0 && 5 * faster >= std::ssize(values);
}

std::vector<Limit> limits_of(const Judging& judging, const Column& column, ColumnVerdict& verdict) {
  const Meaning& meaning = column.meaning;
  const std::vector<double> values = sample_of(column, judging.cohort.nodes);
  const Norm& norm = verdict.norm = norm_of(values, meaning);

  const double least =
      std::max(judging.tolerance(meaning), noise_multiple * typical_noise(column, judging.cohort.nodes));
  const double fleet_bar = std::max(least, norm.scatter.bar(judging.chance));

  verdict.is_split = is_split(values, norm.typical, meaning, least);

  std::vector<Limit> limits;
  const auto hold_to = [&](Basis basis, double expected, double bar) {
    limits.emplace_back(column, basis, expected, bar);
    verdict.bases.push_back(basis);
    verdict.least_bar = std::min(verdict.least_bar, bar);
  };
  if (norm.count > 1 && norm.typical > 0) {
    hold_to(Basis::Fleet, norm.typical, fleet_bar);
  }
  if (const Expectation* expected = judging.baseline != nullptr ? judging.baseline->find(column) : nullptr;
      expected != nullptr && expected->value > 0 && std::isfinite(expected->value)) {
    const double bar =
        std::max({least, norm.bar_between_runs(judging.chance), noise_multiple * expected->noise});
    hold_to(Basis::Baseline, expected->value, bar);
    const Steadiness* own = norm.count == 1 ? column.evidence_of(judging.cohort.nodes.front()) : nullptr;
    verdict.misfit =
        BaselineFit::misfit_of(values, expected->value, meaning, meaning.better,
                               std::max(bar, own != nullptr ? noise_multiple * noise_of(*own, meaning) : 0));
  }
  const std::string& model =
      judging.cohort.gpu_model.empty() ? judging.standards.gpu_model : judging.cohort.gpu_model;
  if (!model.empty() && norm.count > 0) {
    const FleetNode& first = judging.fleet.nodes[column.within(judging.cohort.nodes).front()];
    const std::vector<Reference>& references = judging.standards.references;
    const auto found = std::ranges::find_if(
        references, [&](const Reference& reference) { return reference.holds_for(model, column, first); });
    if (found != references.end()) {
      hold_to(Basis::Reference, found->typical,
              std::max(least, shortfall_of_share(found->margin, meaning.better)));
    }
  }
  return limits;
}

/// For all but a figure that was measured.
std::optional<Kind> defect_of(const Column& column, double value) {
  const Role role = column.meaning.role;
  if (std::isnan(value)) {
    return Kind::Missing;
  }
  if (!column.is_measurement(value) || role == Role::Figure) {
    return Kind::NoMeasurement;
  }
  return value == column.meaning.success().value_or(value) ? std::nullopt : std::optional(Kind::Failed);
}

}  // namespace

Limit::Limit(const Column& column, Basis basis, double expected, double bar)
    : column_(&column),
      basis_(basis),
      expected_(expected),
      higher_is_better_(column.meaning.better == Better::Higher),
      limit_(figure_at(bar, expected, column.meaning.better)) {}

std::optional<Deviation> Limit::deviation(int node, int column, double value) const {
  const Meaning& meaning = column_->meaning;
  if (std::abs(value - limit_) <= meaning.resolution) {
    return std::nullopt;
  }
  const Steadiness* evidence = column_->evidence_of(node);
  const double own_bar =
      evidence == nullptr ? 0 : noise_of(*evidence, meaning) * (meaning.is_jittery() ? noise_multiple : 1);
  const bool is_sure = shortfall(value, expected_, meaning.better) > own_bar;
  return Deviation{node, column, is_sure ? Kind::Slow : Kind::Unsure, basis_, expected_};
}

ColumnVerdict judge_column(const Judging& judging, int column) {
  const Column& figures = judging.fleet.columns[column];
  const Role role = figures.meaning.role;
  ColumnVerdict verdict;
  const std::vector<Limit> limits =
      role == Role::Figure ? limits_of(judging, figures, verdict) : std::vector<Limit>{};
  const std::span<const int> cohort = judging.cohort.nodes;
  const bool may_be_negative = benchmark_of(figures.name) == "command";
  const bool is_expected = role != Role::Unknown && is_expected_of(figures, cohort);
  for (const int node : is_expected ? cohort : figures.within(cohort)) {
    const double value = figures.at(node);
    if (role == Role::Figure && figures.is_measurement(value) && (value >= 0 || may_be_negative)) {
      for (const Limit& limit : limits) {
        if (const auto deviation = limit.check(node, column, value)) {
          verdict.deviations.push_back(*deviation);
          break;
        }
      }
    } else if (const auto kind = defect_of(figures, value); kind && (kind != Kind::Missing || is_expected)) {
      verdict.deviations.push_back({node, column, *kind});
    }
  }
  return verdict;
}

}  // namespace sb
