#include "run/conclusions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/catalogue.hpp"
#include "core/text.hpp"
#include "run/names.hpp"

namespace sb {
namespace {

class Writer {
 public:
  explicit Writer(const FinishedSearch& search) : search_(search), step_(search.plan.steps[search.step]) {
    std::ranges::for_each(search.inquiry.culprits, [&](const Culprit& culprit) { name(culprit); });
    for (const Trial& trial : search.trials) {
      if (const auto found = search.inquiry.explained.find(&trial); found != search.inquiry.explained.end()) {
        excuse_victims(trial, search.inquiry.culprits[found->second]);
      } else if (trial.purpose == Purpose::Search && trial.outcome != TrialOutcome::NotRun) {
        keep_faults_of(trial);
      } else if (trial.outcome == TrialOutcome::Passed && search.evidence.is_bad(trial)) {
        doubt(trial);
      }
    }
  }

  std::vector<Envelope> take() { return std::move(envelopes_); }

 private:
  std::string names(const HostGroup& hosts) const { return some_of(names_of(search_.plan, hosts)); }

  std::string part_of(const Culprit& culprit) const {
    return culprit.hosts.size() == 1
               ? names(culprit.hosts)
               : fmt::format("link between {} and {}", names({culprit.hosts[0]}), names({culprit.hosts[1]}));
  }

  /// "reached 1.2 GB/s where 11.8 GB/s is usual".
  std::string shortfall(const Trial& trial) const {
    if (trial.outcome != TrialOutcome::Passed) {
      return "failed";
    }
    const std::string& unit = find_metric(benchmark_named(step_.benchmark), trial.metric)->unit;
    const double usual = search_.evidence.expected_of(trial).value_or(*trial.figure);
    return usual == *trial.figure
               ? fmt::format("gave only {:.3g} {}", usual, unit)
               : fmt::format("gave {0:.3g} {2} where {1:.3g} {2} is usual", *trial.figure, usual, unit);
  }

  void name(const Culprit& culprit) {
    const auto failure = std::ranges::find(culprit.proof, TrialOutcome::Failed, &Trial::outcome);
    const Trial& worst = failure != culprit.proof.end() ? **failure : *culprit.proof.back();
    if (culprit.hosts.size() == 2) {
      for (const int host : culprit.hosts) {
        envelopes_.push_back(
            {host, Problem{Severity::Fault,
                           fmt::format("{} {}, twice, while each end is fine with other hosts", step_.name,
                                       shortfall(worst)),
                           "Check the switches and cables on the path between the two.", part_of(culprit)}});
      }
      return;
    }
    std::set<int> partners;
    for (const Trial* pair : culprit.proof) {
      partners.insert(pair->hosts.begin(), pair->hosts.end());
    }
    partners.erase(culprit.hosts.front());
    // Where its own checks have passed, only the way into the network is left to slow a mere transfer.
    const bool computes =
        std::ranges::count(benchmark_named(step_.benchmark).metrics, MetricRole::OwnWork, &Metric::role) > 0;
    const bool is_nic = search_.plan.screens_hosts && worst.outcome == TrialOutcome::Passed && !computes;
    envelopes_.push_back(
        {culprit.hosts.front(),
         Problem{Severity::Fault,
                 fmt::format("{} {}, with each of {}, which are fine with other hosts", step_.name,
                             shortfall(worst), names({partners.begin(), partners.end()})),
                 is_nic ? "Check its network adapter, cable and switch port."
                        : "Check its network adapter, cable and switch port, and test the node on its own.",
                 is_nic ? "NIC" : ""}});
  }

  void excuse_victims(const Trial& trial, const Culprit& culprit) {
    if (trial.purpose != Purpose::Planned || trial.outcome != TrialOutcome::Failed) {
      return;
    }
    for (const int host : trial.hosts) {
      const int ranks = std::ranges::count(culprit.hosts, host) > 0 ? 0 : search_.ranks_by_host.at(host);
      for (int rank = 0; rank < ranks; ++rank) {
        envelopes_.push_back({host, Excused{{trial.step, trial.round, step_.first_rank + rank},
                                            "failed in a group for the fault of " + part_of(culprit)}});
      }
    }
  }

  /// A search's own results are not kept, but what goes wrong in it must not be lost with them.
  void keep_faults_of(const Trial& trial) {
    for (const int host : trial.blamed) {
      if (search_.hosts.contains(host) && said_.emplace(host, Severity::Fault).second) {
        envelopes_.push_back(
            {host, Problem{Severity::Fault,
                           fmt::format("{} failed when it was measured again, in the group of {}", step_.name,
                                       names(trial.hosts)),
                           "Read the node's sb-exec.log."}});
      }
    }
  }

  void doubt(const Trial& trial) {
    const bool recovered = search_.evidence.tally_of(trial.hosts)->good > 0;
    const Problem problem =
        recovered ? Problem{Severity::Note,
                            fmt::format("{} {} in the group of {}, but not when it was measured again",
                                        step_.name, shortfall(trial), names(trial.hosts))}
                  : Problem{Severity::Unverified,
                            fmt::format("{} {} in the group of {}, and no host or link could be singled out",
                                        step_.name, shortfall(trial), names(trial.hosts)),
                            "Run it again with more hosts that are known to be good."};
    for (const int host : recovered ? HostGroup{trial.hosts.front()} : trial.hosts) {
      if (said_.emplace(host, problem.severity).second) {
        envelopes_.push_back({host, problem});
      }
    }
  }

  const FinishedSearch& search_;
  const Step& step_;
  std::vector<Envelope> envelopes_;
  std::set<std::pair<int, Severity>> said_;
};

}  // namespace

std::vector<Envelope> conclude_search(const FinishedSearch& search) {
  return Writer(search).take();
}

}  // namespace sb
