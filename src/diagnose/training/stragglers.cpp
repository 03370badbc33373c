#include "diagnose/training/stragglers.hpp"

#include <algorithm>
#include <set>

#include "diagnose/findings.hpp"
#include "diagnose/judge/scatter.hpp"
#include "diagnose/training/teams.hpp"

namespace sb {
namespace {

using Kind = Deviation::Kind;

/// A cause must account for this share of the time that a step has lost.
constexpr double share_to_explain = 0.5;

bool is_slowness(const Deviation& deviation) {
  return deviation.counts && (deviation.kind == Kind::Slow || deviation.kind == Kind::BrokeRule ||
                              deviation.kind == Kind::Stalls);
}

/// The usual time of a GPU's own work in one workload, by the kind of node.
class UsualWork {
 public:
  UsualWork(const Fleet& fleet, const Workload& workload) : cohorts_(fleet.cohorts()) {
    for (const Cohort& cohort : cohorts_) {
      std::vector<double> times;
      for (const int column : workload.own_work) {
        std::ranges::copy(sample_of(fleet.columns[column], cohort.nodes), std::back_inserter(times));
      }
      times_.push_back(times.empty() ? absent : typical_of(std::move(times), Better::Lower));
    }
  }

  std::pair<Basis, double> on(int node) const {
    const auto own = std::ranges::find_if(
        cohorts_, [&](const Cohort& cohort) { return std::ranges::binary_search(cohort.nodes, node); });
    return {own->nodes.size() > 1 ? Basis::Fleet : Basis::Siblings, times_[own - cohorts_.begin()]};
  }

 private:
  std::vector<Cohort> cohorts_;
  std::vector<double> times_;
};

/// One group whose pace is slow.
class SlowTeam {
 public:
  SlowTeam(const Fleet& fleet, const Standards& standards, const Workload& workload, int reporter,
           Diagnosis& diagnosis)
      : fleet_(fleet),
        standards_(standards),
        workload_(workload),
        hosts_(team_of(workload, reporter, fleet)),
        diagnosis_(diagnosis),
        step_ms_(fleet.columns[workload.step_time].at(reporter)) {
    for (const int column : workload.paces) {
      for (const Deviation& deviation : diagnosis.deviations.take(reporter, column)) {
        if (is_slowness(deviation)) {
          slow_paces_.push_back(deviation);
          lost_ms_ = std::max(lost_ms_, lost_ms_of(deviation));
        } else {
          diagnosis.deviations.add(deviation);
        }
      }
    }
  }

  void settle(const UsualWork& usual) {
    bool has_straggler = false;
    for (const int host : hosts_) {
      for (const int column : workload_.own_work) {
        has_straggler = blame_if_behind(host, column, usual) || has_straggler;
      }
    }
    for (Deviation& pace : slow_paces_) {
      pace.counts = !has_straggler;
      pace.blame = !has_straggler && links_can_explain() ? Deviation::Blame::Links : Deviation::Blame::Own;
      if (hosts_.size() == 1) {
        diagnosis_.deviations.add(pace);
      }
    }
    if (hosts_.size() > 1 && !has_straggler) {
      doubt_hosts();
    }
  }

 private:
  /// 0 where it is not known what was expected.
  double lost_ms_of(const Deviation& pace) const {
    const Column& column = fleet_.columns[*pace.column];
    const double slower_by = shortfall(column.at(pace.node), pace.expected, column.meaning.better);
    return pace.kind != Kind::Stalls && slower_by > 0 ? step_ms_ * -std::expm1(-slower_by) : 0;
  }

  bool blame_if_behind(int host, int position, const UsualWork& usual) {
    const Column& column = fleet_.columns[position];
    if (!column.is_measurement(column.at(host))) {
      return false;
    }
    const bool by_baseline = std::ranges::count(slow_paces_, Basis::Baseline, &Deviation::basis) > 0;
    const Expectation* earlier = by_baseline ? standards_.in_baseline(column) : nullptr;
    const auto [basis, expected] =
        earlier != nullptr ? std::pair(Basis::Baseline, earlier->value) : usual.on(host);
    const double enough_ms = lost_ms_ > 0 ? share_to_explain * lost_ms_ : standards_.tolerance * step_ms_;
    const bool is_behind = column.at(host) - expected > enough_ms;

    std::vector<Deviation> own = diagnosis_.deviations.take(host, position);
    const bool stalls = std::ranges::count(own, Kind::Stalls, &Deviation::kind) > 0;
    if (is_behind && std::ranges::none_of(own, is_slowness)) {
      own.push_back({host, position, Kind::Slow, basis, expected});
    }
    for (Deviation& deviation : own) {
      deviation.blame = is_behind || stalls ? Deviation::Blame::HoldsUpGroup : deviation.blame;
      diagnosis_.deviations.add(deviation);
    }
    return is_behind || stalls;
  }

  /// Slow links make every rank wait.
  bool links_can_explain() const {
    const auto waits_little = [&](int host) {
      return std::ranges::any_of(workload_.waits, [&](int column) {
        return fleet_.columns[column].at(host) < share_to_explain * lost_ms_;
      });
    };
    return lost_ms_ > 0 && std::ranges::none_of(hosts_, waits_little);
  }

  void doubt_hosts() {
    const Deviation& pace = slow_paces_.front();
    const std::string& step = fleet_.columns[*pace.column].meaning.step;
    const auto was_blamed = [&](int host) {
      return std::ranges::any_of(fleet_.nodes[host].problems, [&](const Problem& problem) {
        return problem.severity == Severity::Fault && problem.text.starts_with(step + ' ');
      });
    };
    // In its own runs sb has measured slow groups again with other partners, and recorded whom it blames.
    const bool is_settled = (fleet_.nodes[pace.node].plan && pace.basis == Basis::Fleet) ||
                            std::ranges::any_of(hosts_, was_blamed);
    Finding finding = finding_of(pace, fleet_, standards_);
    finding.problem.severity = is_settled ? Severity::Note : Severity::Unverified;
    finding.problem.text = "in a group of hosts, " + finding.problem.text;
    finding.by_rule = false;
    for (const int host : hosts_) {
      finding.node = host;
      diagnosis_.findings.push_back(finding);
    }
  }

  const Fleet& fleet_;
  const Standards& standards_;
  const Workload& workload_;
  std::vector<int> hosts_;
  Diagnosis& diagnosis_;
  double step_ms_;
  std::vector<Deviation> slow_paces_;
  /// By how much a step is longer than it should be; 0 if that is not known.
  double lost_ms_ = 0;
};

}  // namespace

void find_stragglers(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  const std::vector<Workload> workloads = workloads_of(fleet);
  if (workloads.empty()) {
    return;
  }
  std::map<int, std::set<int>> slow_reporters;
  for (const Deviation& deviation : diagnosis.deviations) {
    if (deviation.column && is_slowness(deviation) &&
        fleet.columns[*deviation.column].meaning.declared == MetricRole::GroupPace) {
      slow_reporters[*deviation.column].insert(deviation.node);
    }
  }
  for (const Workload& workload : workloads) {
    std::set<int> reporters;
    for (const int column : workload.paces) {
      reporters.merge(slow_reporters[column]);
    }
    if (!reporters.empty()) {
      const UsualWork usual(fleet, workload);
      for (const int reporter : reporters) {
        SlowTeam(fleet, standards, workload, reporter, diagnosis).settle(usual);
      }
    }
  }
}

}  // namespace sb
