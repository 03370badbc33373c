#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace sb::network {

/// Two hosts, by their position in a list of hosts.
struct Pair {
  int server = 0;
  int client = 0;

  auto operator<=>(const Pair&) const = default;
};

/// Pairs that run at the same time.
using PairRound = std::vector<Pair>;

/// Each host with both its neighbours, in at most three rounds; no host is twice in a round.
std::vector<PairRound> ring_rounds(int hosts);
/// Round c has client c with every other host.
std::vector<PairRound> one_to_many_rounds(int hosts);
/// Round s has server s with every other host.
std::vector<PairRound> many_to_one_rounds(int hosts);

PairRound reversed(PairRound round);

std::string format_rounds(const std::vector<PairRound>& rounds);
/// Reads a round a line, as in `0,1;2,3`. Throws InputError that names `file`.
std::vector<PairRound> parse_rounds(std::string_view text, const std::string& file, int hosts);

}  // namespace sb::network
