#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "benchmarks/network/traffic/heat.hpp"
#include "benchmarks/network/traffic/pairs.hpp"
#include "benchmarks/network/traffic/slow_parts.hpp"

namespace sb::network {

/// What one rank of a pair of hosts measured with its counterpart.
struct PairFigure {
  /// Position in the round.
  int pair = 0;
  int local_rank = 0;
  Estimate forth;
  /// Set if the traffic was bidirectional.
  std::optional<Estimate> back;
};

/// Runs rounds of traffic between the hosts of a group, local rank r with local rank r, and says whose fault
/// a failure is. Every rank of the group makes the same calls.
class Engine {
 public:
  /// `device` is what findings call this rank's adapter or interface; it may be empty.
  Engine(Context& context, const std::string& device);

  /// Their inventory names, in the group's order.
  const std::vector<std::string>& hosts() const { return hosts_; }
  /// A transfer that fails has no figure.
  std::vector<PairFigure> run(const PairRound& round, const Traffic& traffic);
  /// Compares the bandwidths of the rounds that had this traffic, and reports this rank's adapter or links if
  /// they are slow. Call it after those rounds.
  void report_slow_parts(Traffic traffic);
  /// Reports the failed transfers of this rank. Call it last: the other transfers show which end is bad.
  void report_failures();

 private:
  std::vector<TransferResult> run_transfers(std::span<const Transfer> transfers, const Traffic& traffic);
  /// Each failure holds up its round for the timeout. So a pair that has failed is not tried again, nor is a
  /// rank that has done nothing but fail with several partners that work.
  bool gives_up(int server, int client);
  void note(const Transfer& transfer, const TransferResult& result);
  std::string name_of(int rank) const;
  std::string link_name(const Transfer& transfer) const;
  /// It failed with several partners, and worked with none.
  bool is_cut_off(int rank) const;

  Context& context_;
  std::vector<std::string> hosts_;
  /// By group rank.
  std::vector<std::string> devices_;
  std::vector<Speed> speeds_;
  bool took_part_ = false;
  /// The ranks that have been measured with some partner.
  std::set<int> worked_;
  /// By group rank: the partners with which it failed, and the first failure with each.
  std::map<int, std::map<int, Problem>> failures_;
  std::set<int> absent_partners_;
  /// What has been reported, so that later rounds do not repeat it.
  std::set<std::string> said_;
};

}  // namespace sb::network
