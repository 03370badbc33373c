#include "run/culprit_search.hpp"

#include <algorithm>
#include <array>

namespace sb {
namespace {

/// After so many bad pairs, one more partner tells nothing new.
constexpr std::size_t most_bad_pairs = 4;

int partner_in(const Trial& pair, int host) {
  return pair.hosts[pair.hosts[0] == host ? 1 : 0];
}

/// The three ways to make two halves of four quarters. Between them, every two hosts share a half.
std::array<HostGroup, 2> halves(const HostGroup& hosts, std::size_t way) {
  std::array<HostGroup, 2> halves;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const std::size_t quarter = 4 * i / hosts.size();
    halves.at(quarter == 0 || quarter == way + 1 ? 0 : 1).push_back(hosts[i]);
  }
  return halves;
}

class Search {
 public:
  Search(const GroupEvidence& evidence, const std::set<int>& available)
      : evidence_(evidence), free_(available) {
    name_hosts();
    name_links();
    for (const Trial* trial : evidence_.bad_trials()) {
      explain(*trial);
    }
    for (const auto& [host, culprit] : culprit_of_) {
      free_.erase(host);
    }
    available_ = free_;
    std::ranges::copy_if(free_, std::inserter(free_good_, free_good_.end()),
                         [&](int host) { return evidence_.is_known_good(host); });
    any_good_ = !free_good_.empty();
    for (const Trial* trial : evidence_.bad_trials()) {
      if (!inquiry_.explained.contains(trial)) {
        follow_up(*trial);
      }
    }
    add_controls();
  }

  Inquiry take() { return std::move(inquiry_); }

 private:
  void name_hosts() {
    std::set<int> suspects;
    for (const Trial* trial : evidence_.bad_trials()) {
      suspects.insert(trial->hosts.begin(), trial->hosts.end());
    }
    for (const int host : suspects) {
      const auto& [good, bad_pairs] = evidence_.tally_of(host);
      std::vector<const Trial*> proof;
      std::set<int> partners;
      for (const Trial* pair : bad_pairs) {
        if (evidence_.is_known_good(partner_in(*pair, host))) {
          proof.push_back(pair);
          partners.insert(partner_in(*pair, host));
        }
      }
      // Bad with most partners is the host's doing too, even if it is good with some.
      if (good == 0 ? partners.size() >= 2 : std::ssize(partners) > std::max(good, 2)) {
        culprit_of_[host] = inquiry_.culprits.size();
        inquiry_.culprits.push_back({{host}, std::move(proof)});
      }
    }
  }

  void name_links() {
    const auto is_cleared = [&](int host) {
      return evidence_.is_known_good(host) && !culprit_of_.contains(host);
    };
    for (const Trial* trial : evidence_.bad_trials()) {
      if (trial->hosts.size() == 2 && std::ranges::all_of(trial->hosts, is_cleared)) {
        const std::vector<const Trial*>& bad = evidence_.tally_of(trial->hosts)->bad;
        if (bad.size() >= 2 && bad.front() == trial) {
          links_.push_back(inquiry_.culprits.size());
          inquiry_.culprits.push_back({trial->hosts, bad});
        }
      }
    }
  }

  void explain(const Trial& trial) {
    // Slowness explains no failure.
    const auto accounts_for_it = [&](std::size_t culprit) {
      return trial.outcome == TrialOutcome::Passed ||
             std::ranges::count(inquiry_.culprits[culprit].proof, TrialOutcome::Failed, &Trial::outcome) > 0;
    };
    for (const int host : trial.hosts) {
      if (const auto found = culprit_of_.find(host);
          found != culprit_of_.end() && accounts_for_it(found->second)) {
        inquiry_.explained.emplace(&trial, found->second);
      }
    }
    const auto took_part = [&](int host) { return std::ranges::count(trial.hosts, host) > 0; };
    for (const std::size_t link : links_) {
      if (std::ranges::all_of(inquiry_.culprits[link].hosts, took_part) && accounts_for_it(link)) {
        inquiry_.explained.emplace(&trial, link);
      }
    }
  }

  void follow_up(const Trial& trial) {
    const HostGroup& hosts = trial.hosts;
    if (hosts.size() < 2 ||
        !std::ranges::all_of(hosts, [&](int host) { return available_.contains(host); })) {
      return;
    }
    const bool narrowed = hosts.size() == 2 ? re_pair(hosts) : bisect(hosts);
    const GroupEvidence::Tally& tally = *evidence_.tally_of(hosts);
    if (!narrowed && tally.good == 0 && tally.bad.size() < 2) {
      measure(hosts);
    }
  }

  /// False if both ends are known to be good.
  bool re_pair(const HostGroup& pair) {
    bool any_suspect = false;
    for (const int host : pair) {
      if (evidence_.is_known_good(host)) {
        continue;
      }
      any_suspect = true;
      // Before any host is known to be good, any other has to do.
      const std::set<int>& partners = any_good_ ? free_good_ : free_;
      const auto partner = std::ranges::find_if(
          partners, [&](int other) { return other != host && evidence_.tally_of({host, other}) == nullptr; });
      if (partner != partners.end() &&
          (any_good_ || evidence_.tally_of(host).bad_pairs.size() < most_bad_pairs)) {
        measure({host, *partner});
      }
    }
    return any_suspect;
  }

  /// False if every half has proved good.
  bool bisect(const HostGroup& hosts) {
    for (std::size_t way = 0; way < 3; ++way) {
      bool open = false;
      for (const HostGroup& half : halves(hosts, way)) {
        const GroupEvidence::Tally* tally = evidence_.tally_of(half);
        if (half.size() > 1 && tally == nullptr) {
          measure(half);
          sizes_to_control_.insert(half.size());
        }
        open = open || (half.size() > 1 && (tally == nullptr || !tally->bad.empty()));
      }
      if (open) {
        return true;
      }
    }
    return false;
  }

  /// Both halves of a group may be slow, and only good hosts can show what their size should reach.
  void add_controls() {
    for (const std::size_t size : sizes_to_control_) {
      if (free_good_.size() >= size) {
        measure({free_good_.begin(), std::next(free_good_.begin(), static_cast<std::ptrdiff_t>(size))});
      }
    }
  }

  /// What does not fit into this round is asked for again in the next.
  void measure(const HostGroup& hosts) {
    if (std::ranges::all_of(hosts, [&](int host) { return free_.contains(host); })) {
      for (const int host : hosts) {
        free_.erase(host);
        free_good_.erase(host);
      }
      inquiry_.next.push_back(hosts);
    }
  }

  const GroupEvidence& evidence_;
  Inquiry inquiry_;
  /// Positions among the culprits.
  std::map<int, std::size_t> culprit_of_;
  std::vector<std::size_t> links_;
  std::set<int> available_;
  /// Not yet in the next round.
  std::set<int> free_;
  std::set<int> free_good_;
  bool any_good_ = false;
  std::set<std::size_t> sizes_to_control_;
};

}  // namespace

Inquiry inquire(const GroupEvidence& evidence, const std::set<int>& available) {
  return Search(evidence, available).take();
}

}  // namespace sb
