#include "benchmarks/network/traffic/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb::network {
namespace {

constexpr std::size_t most_pairs = 10000;

Pair parse_pair(std::string_view text, int hosts) {
  const std::vector<std::string> numbers = split(text, ',');
  if (numbers.size() != 2) {
    throw InputError("a pair is written 'server,client'");
  }
  const auto host = [&](const std::string& written) {
    const std::int64_t number = parse_integer(trim(written));
    if (number < 0 || number >= hosts) {
      throw InputError(fmt::format("there is no host {}: they are numbered 0 to {}", number, hosts - 1));
    }
    return static_cast<int>(number);
  };
  return {host(numbers[0]), host(numbers[1])};
}

}  // namespace

std::vector<PairRound> ring_rounds(int hosts) {
  std::vector<PairRound> rounds(3);
  for (int host = 0; host + 1 < hosts; ++host) {
    rounds[host % 2].push_back({host, host + 1});
  }
  if (hosts > 2) {
    rounds[1 + hosts % 2].push_back({hosts - 1, 0});
  }
  std::erase(rounds, PairRound{});
  return rounds;
}

std::vector<PairRound> one_to_many_rounds(int hosts) {
  std::vector<PairRound> rounds = many_to_one_rounds(hosts);
  std::ranges::transform(rounds, rounds.begin(), reversed);
  return rounds;
}

std::vector<PairRound> many_to_one_rounds(int hosts) {
  std::vector<PairRound> rounds(hosts);
  for (int server = 0; server < hosts; ++server) {
    for (int client = 0; client < hosts; ++client) {
      if (client != server) {
        rounds[server].push_back({server, client});
      }
    }
  }
  return rounds;
}

PairRound reversed(PairRound round) {
  for (Pair& pair : round) {
    std::swap(pair.server, pair.client);
  }
  return round;
}

std::string format_rounds(const std::vector<PairRound>& rounds) {
  std::string text;
  for (const PairRound& round : rounds) {
    for (const Pair& pair : round) {
      text += fmt::format("{},{};", pair.server, pair.client);
    }
    text += '\n';
  }
  return text;
}

std::vector<PairRound> parse_rounds(std::string_view text, const std::string& file, int hosts) {
  std::vector<PairRound> rounds;
  Location location{file};
  for (const std::string& line : split(text, '\n')) {
    ++location.line;
    PairRound round;
    for (const std::string& pair : split(line, ';')) {
      if (!trim(pair).empty()) {
        round.push_back(located(location, fmt::format("'{}'", printable(trim(pair).substr(0, 40))),
                                [&] { return parse_pair(pair, hosts); }));
      }
    }
    if (round.size() > most_pairs) {
      throw InputError(location, fmt::format("a round has at most {} pairs", most_pairs));
    }
    if (!round.empty()) {
      rounds.push_back(std::move(round));
    }
  }
  if (rounds.empty()) {
    throw InputError({file}, "it lists no pair of hosts");
  }
  return rounds;
}

}  // namespace sb::network
