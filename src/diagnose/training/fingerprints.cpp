#include "diagnose/training/fingerprints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "diagnose/judge/gaps.hpp"
#include "diagnose/parts.hpp"
#include "diagnose/wording.hpp"

namespace sb {
namespace {

/// A metric's name without annotation, run and rank, and a basis: the prints that must be equal.
using Like = std::pair<std::string, double>;
using Prints = std::vector<Print>;

std::map<Like, Prints> prints_of(const Fleet& fleet) {
  std::map<Like, Prints> prints;
  for (int position = 0; position < fleet.column_count(); ++position) {
    const Column& column = fleet.columns[position];
    const Column* basis = basis_of(column, fleet);
    for (int node = column.first_node; basis != nullptr && node < column.end_node(); ++node) {
      if (column.is_measurement(column.at(node)) && basis->is_measurement(basis->at(node))) {
        prints[{column.meaning.generic_name, basis->at(node)}].push_back(
            {node, position, basis->at(node), column.at(node)});
      }
    }
  }
  for (const Print& print : fleet.other_prints) {
    prints[{fleet.columns[print.column].meaning.generic_name, print.basis}].push_back(print);
  }
  return prints;
}

/// How many gave each value.
using Votes = std::map<double, std::size_t>;

std::optional<double> majority_of(const Votes& votes) {
  std::size_t all = 0;
  for (const auto& [value, count] : votes) {
    all += count;
  }
  const auto most = std::ranges::find_if(votes, [&](const auto& vote) { return 2 * vote.second > all; });
  return most == votes.end() ? std::nullopt : std::optional(most->first);
}

/// A node's results-summary.json, as a baseline, has one for each rank.
std::map<Like, Votes> prints_of(const Baseline& baseline) {
  std::map<Like, Votes> prints;
  for (const auto& [name, fingerprint] : baseline.figures) {
    const auto basis = baseline.figures.find(basis_name(name));
    if (basis != baseline.figures.end() && std::isfinite(fingerprint.value) &&
        std::isfinite(basis->second.value)) {
      ++prints[{meaning_of(name).generic_name, basis->second.value}][fingerprint.value];
    }
  }
  return prints;
}

/// Like prints, by GPU. Each GPU has one vote, however many ranks and runs it had.
class Ballot {
 public:
  Ballot(const Prints& prints, const Fleet& fleet) {
    std::map<std::pair<int, int>, Prints> by_gpu;
    for (const Print& print : prints) {
      const Meaning& meaning = fleet.columns[print.column].meaning;
      const int gpu = gpu_used(fleet.nodes[print.node], meaning).value_or(meaning.rank.value_or(0));
      by_gpu[{print.node, gpu}].push_back(print);
    }
    for (const auto& [gpu, own] : by_gpu) {
      const auto other = std::ranges::find_if(
          own, [first = own.front().value](const Print& print) { return print.value != first; });
      if (other == own.end()) {
        steady.push_back(own.front());
        ++votes[own.front().value];
      } else {
        unsteady.emplace_back(own.front(), other->value);
      }
    }
  }

  /// One print of each GPU that always gave the same.
  Prints steady;
  Votes votes;
  /// A print of each other GPU, and another value that it gave.
  std::vector<std::pair<Print, double>> unsteady;
};

/// The usual case, which needs no ballot.
bool is_unanimous(const Prints& prints) {
  return std::ranges::count(prints, prints.front().value, &Print::value) == std::ssize(prints);
}

class Checker {
 public:
  Checker(const Fleet& fleet, Diagnosis& diagnosis) : fleet_(fleet), diagnosis_(diagnosis) {}

  void check(const Prints& prints, std::optional<double> known) {
    const bool spans_nodes =
        std::ranges::count(prints, prints.front().node, &Print::node) < std::ssize(prints);
    if (spans_nodes && is_unanimous(prints) && known.value_or(prints.front().value) == prints.front().value) {
      count_as_compared(prints);
      return;
    }
    const Ballot ballot(prints, fleet_);
    if (known || ballot.steady.size() > 1 || !ballot.unsteady.empty()) {
      count_as_compared(prints);
    } else {
      lonely_.insert(fleet_.columns[prints.front().column].meaning.plain_name);
    }
    check_unsteady(ballot);
    check_steady(ballot, known);
  }

  /// A fingerprint that is not there, or that lacks its basis, proves nothing.
  void check_gaps(int position, std::span<const Cohort> cohorts) {
    const Column& column = fleet_.columns[position];
    const Column* basis = basis_of(column, fleet_);
    for (const Cohort& cohort : cohorts) {
      const bool is_expected = is_expected_of(column, cohort.nodes);
      for (const int node : is_expected ? cohort.nodes : column.within(cohort.nodes)) {
        const double value = column.at(node);
        if (!column.is_measurement(value) && (is_expected || !std::isnan(value))) {
          diagnosis_.deviations.add(
              {node, position,
               std::isnan(value) ? Deviation::Kind::Missing : Deviation::Kind::NoMeasurement});
        } else if (column.is_measurement(value) &&
                   (basis == nullptr || !basis->is_measurement(basis->at(node)))) {
          tell({node, position}, Severity::Unverified,
               fmt::format("{} has no basis, so it cannot be compared", column.name), "Run it again.");
        }
      }
    }
  }

  void finish() {
    for (auto& [key, finding] : findings_) {
      finding.problem.text += and_more_figures(finding.columns.size());
      diagnosis_.findings.push_back(std::move(finding));
    }
    if (!compared_.empty()) {
      diagnosis_.rests_on.push_back(
          fmt::format("the bits that like GPUs computed ({})", counted(compared_.size(), "fingerprint")));
    }
    if (!lonely_.empty()) {
      diagnosis_.remark(
          "not judged",
          {Severity::Note,
           "there was no other GPU of the same model and software to compare with for " + some_of(lonely_),
           "Give an earlier run with -b, or run several GPUs together."});
    }
  }

 private:
  void count_as_compared(const Prints& prints) {
    for (const Print& print : prints) {
      compared_.insert(print.column);
    }
  }

  std::string figure(const Print& print) const {
    return fmt::format("{} is {:.0f}", fleet_.columns[print.column].name, print.value);
  }

  void check_unsteady(const Ballot& ballot) {
    const bool are_all = ballot.steady.empty() && ballot.unsteady.size() > 1;
    for (const auto& [print, other] : ballot.unsteady) {
      const std::string text =
          fmt::format("{}, and {:.0f} from the same seed on this GPU", figure(print), other);
      if (are_all) {
        tell(print, Severity::Unverified,
             "no GPU repeats its own bits, which points at the software: " + text,
             "Compare the driver and libraries with those of a run that repeats.");
      } else {
        blame(print, text);
      }
    }
  }

  void check_steady(const Ballot& ballot, std::optional<double> known) {
    const std::optional<double> usual = majority_of(ballot.votes);
    const std::size_t agreeing = usual ? ballot.votes.at(*usual) : 0;
    if (agreeing > 1 && known && known != usual) {
      const Print& example = *std::ranges::find(ballot.steady, *usual, &Print::value);
      diagnosis_.remark(
          "baseline", {Severity::Unverified,
                       fmt::format("{} on {}, and the baseline has {:.0f} for the same model and software",
                                   figure(example), counted(agreeing, "GPU"), *known),
                       "Check the GPU that the baseline came from, and learn a new one with 'sb baseline'."});
    }
    for (const Print& print : ballot.steady) {
      if (print.value == known || (print.value == usual && (agreeing > 1 || !known))) {
        continue;
      }
      if (agreeing > 1) {
        blame(print, fmt::format("{}, and {} of the same model and software have {:.0f}", figure(print),
                                 counted(agreeing, "GPU"), *usual));
      } else if (known) {
        blame(print, fmt::format("{}, and the baseline has {:.0f} for the same model and software",
                                 figure(print), *known));
      } else {
        tell(print, Severity::Unverified,
             fmt::format(
                 "{} of the same model and software disagree, with no majority, so some corrupt data: {}",
                 counted(ballot.steady.size(), "GPU"), figure(print)),
             "Run it with more GPUs, or give a healthy run with -b. Until then, trust none of these.");
      }
    }
  }

  void blame(const Print& print, const std::string& evidence) {
    tell(print, Severity::Fault, "corrupts data: " + evidence,
         "Take the node out of service; a later pass does not excuse it. Run gpu-sm-check and gpu-memtest on "
         "that "
         "GPU.");
  }

  void tell(const Print& print, Severity severity, std::string text, std::string advice) {
    const std::string part = part_text(fleet_.nodes[print.node], fleet_.columns[print.column].meaning);
    findings_
        .try_emplace({print.node, part, severity},
                     Finding{print.node, "wrong data", {severity, std::move(text), std::move(advice), part}})
        .first->second.columns.push_back(print.column);
  }

  const Fleet& fleet_;
  Diagnosis& diagnosis_;
  /// By node and part.
  std::map<std::tuple<int, std::string, Severity>, Finding> findings_;
  std::set<int> compared_;
  std::set<std::string> lonely_;
};

}  // namespace

std::string basis_name(std::string_view fingerprint) {
  const std::string_view unranked = without_rank(fingerprint);
  return fmt::format("{}_basis{}", unranked, fingerprint.substr(unranked.size()));
}

const Column* basis_of(const Column& fingerprint, const Fleet& fleet) {
  const auto basis = fingerprint.meaning.declared == MetricRole::Fingerprint
                         ? fleet.find_column(basis_name(fingerprint.name))
                         : std::nullopt;
  return basis ? &fleet.columns[*basis] : nullptr;
}

void check_fingerprints(const Fleet& fleet, const Standards& standards, Diagnosis& diagnosis) {
  const std::map<Like, Votes> known =
      standards.baseline ? prints_of(*standards.baseline) : std::map<Like, Votes>{};
  Checker checker(fleet, diagnosis);
  for (const auto& [like, prints] : prints_of(fleet)) {
    checker.check(prints, known.contains(like) ? majority_of(known.at(like)) : std::nullopt);
  }
  const std::vector<Cohort> cohorts = fleet.cohorts();
  for (int column = 0; column < fleet.column_count(); ++column) {
    if (fleet.columns[column].meaning.declared == MetricRole::Fingerprint) {
      checker.check_gaps(column, cohorts);
    }
  }
  checker.finish();
}

std::map<std::string, double> agreed_fingerprints(const Fleet& fleet, std::span<const int> nodes) {
  std::map<std::string, double> figures;
  std::map<std::string_view, std::size_t> most_prints;
  for (auto& [like, prints] : prints_of(fleet)) {
    const std::optional<double> agreed =
        is_unanimous(prints) ? prints.front().value : majority_of(Ballot(prints, fleet).votes);
    std::map<std::string_view, std::size_t> counts;
    for (const Print& print : prints) {
      if (print.value == agreed && std::ranges::binary_search(nodes, print.node)) {
        ++counts[fleet.columns[print.column].meaning.plain_name];
      }
    }
    for (const auto& [name, count] : counts) {
      if (count > most_prints[name]) {
        most_prints[name] = count;
        figures[std::string(name)] = *agreed;
        figures[basis_name(name)] = like.second;
      }
    }
  }
  return figures;
}

}  // namespace sb
