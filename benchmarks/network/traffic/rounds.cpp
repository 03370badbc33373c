#include "benchmarks/network/traffic/rounds.hpp"

#include <algorithm>
#include <numeric>

#include "config/hosts.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "run/fabric.hpp"

namespace sb::network {
namespace {

constexpr std::size_t config_size_limit = 16 << 20;

std::vector<PairRound> as_pairs(const std::vector<Round>& rounds) {
  std::vector<PairRound> pair_rounds;
  for (const Round& round : rounds) {
    std::ranges::transform(round, std::back_inserter(pair_rounds.emplace_back()),
                           [](const HostGroup& pair) { return Pair{pair[0], pair[1]}; });
  }
  return pair_rounds;
}

std::vector<PairRound> generated_rounds(const std::string& pattern, int hosts) {
  if (hosts < 2) {
    throw InputError("a pattern needs at least two hosts");
  }
  if (pattern == "one-to-one") {
    std::vector<int> positions(hosts);
    std::iota(positions.begin(), positions.end(), 0);
    return as_pairs(schedule({.type = PatternType::PairWise}, positions));
  }
  if (pattern == "one-to-many") {
    return one_to_many_rounds(hosts);
  }
  return pattern == "many-to-one" ? many_to_one_rounds(hosts) : ring_rounds(hosts);
}

GuidOwners ask_for_guids(Context& context, std::span<const std::string> hosts) {
  const Position& at = context.position();
  GuidOwners owners;
  for (const auto& [rank, guids] : context.gather(at.local_rank == 0 ? join(adapter_guids(), " ") : "")) {
    for (const std::string& guid : split(guids, ' ')) {
      owners[guid] = hosts[rank / at.local_size];
    }
  }
  return owners;
}

std::vector<PairRound> topo_aware_rounds(const Arguments& arguments, std::span<const std::string> hosts,
                                         const GuidOwners& asked) {
  const auto hops = [&](const char* name) { return static_cast<int>(arguments.integer(name)); };
  const std::string dump = arguments.text("ibnetdiscover");
  const std::vector<Round> rounds = topo_aware(
      read_ibnetdiscover(dump), arguments.given("ibstat") ? read_ibstat(arguments.text("ibstat")) : asked,
      hosts, hops("min_dist"), hops("max_dist"));
  if (rounds.empty()) {
    throw InputError({dump}, "it has no two of these hosts between min_dist and max_dist hops apart");
  }
  return as_pairs(rounds);
}

std::vector<PairRound> rounds_from_files(const Arguments& arguments, std::span<const std::string> hosts,
                                         const GuidOwners& asked) {
  std::vector<std::string> listed(hosts.begin(), hosts.end());
  if (arguments.given("hostfile")) {
    listed.clear();
    for (const Host& host : read_host_file(arguments.text("hostfile")).hosts) {
      if (!contains(hosts, host.name)) {
        throw InputError(host.location, unknown_name("host of this group", host.name, hosts));
      }
      listed.push_back(host.name);
    }
  }
  const auto count = static_cast<int>(listed.size());
  std::vector<PairRound> rounds;
  if (const std::string config = arguments.text("config"); !config.empty()) {
    rounds = parse_rounds(join(os::read_lines(config, config_size_limit), "\n"), config, count);
  } else if (const std::string pattern = arguments.text("pattern"); pattern == "topo-aware") {
    rounds = topo_aware_rounds(arguments, listed, asked);
  } else {
    rounds = generated_rounds(pattern, count);
  }

  std::vector<int> position_of(count);
  std::ranges::transform(listed, position_of.begin(), [&](const std::string& name) {
    return std::ranges::find(hosts, name) - hosts.begin();
  });
  for (PairRound& round : rounds) {
    for (Pair& pair : round) {
      pair = {position_of[pair.server], position_of[pair.client]};
    }
  }
  return rounds;
}

}  // namespace

std::vector<PairRound> planned_rounds(Context& context, std::span<const std::string> hosts) {
  const Arguments& arguments = context.arguments();
  const auto count = static_cast<int>(hosts.size());
  if (count < 2 && !arguments.given("config")) {
    throw NoHardware("it needs at least two hosts");
  }
  const bool on_fabric = arguments.text("pattern") == "topo-aware";
  if (!on_fabric && !arguments.given("config") && !arguments.given("hostfile")) {
    return generated_rounds(arguments.text("pattern"), count);
  }

  constexpr char error_mark = '!';
  const GuidOwners asked = on_fabric ? ask_for_guids(context, hosts) : GuidOwners{};
  std::string plan;
  try {
    plan =
        context.position().group_rank == 0 ? format_rounds(rounds_from_files(arguments, hosts, asked)) : "";
  } catch (const InputError& error) {
    plan = error_mark + std::string(error.what());
  }
  plan = context.gather(plan).at(0);
  if (plan.starts_with(error_mark)) {
    throw InputError(plan.substr(1));
  }
  return parse_rounds(plan, "the first host's plan", count);
}

bool pattern_has_direction(const Arguments& arguments) {
  return arguments.given("config") || arguments.text("pattern").find("many") != std::string::npos;
}

}  // namespace sb::network
