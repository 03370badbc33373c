#include <fmt/core.h>

#include "benchmarks/network/tcp/tcp_end.hpp"
#include "benchmarks/network/traffic/engine.hpp"
#include "benchmarks/network/traffic/rounds.hpp"
#include "benchmarks/rank.hpp"

namespace sb {
namespace {

using namespace network;

TcpSettings read_settings(const Context& context, bool ping_pong) {
  const Arguments& arguments = context.arguments();
  const std::string interface = expand_for_rank(context, "interface");
  const std::vector<LocalAddress> own = local_addresses(interface);
  return {.interface = interface,
          .own = own,
          .offered = interface.empty() ? offered_addresses(own, context.position().host) : own,
          .timeout = Seconds(arguments.real("timeout")),
          .streams = static_cast<std::size_t>(ping_pong ? 1 : arguments.integer("streams")),
          .ping_pong = ping_pong};
}

/// Each round is followed by its reverse, so that a link that is slow one way shows.
std::vector<PairRound> both_ways(const std::vector<PairRound>& rounds) {
  std::vector<PairRound> all;
  for (const PairRound& round : rounds) {
    all.insert(all.end(), {round, reversed(round)});
  }
  return all;
}

class TcpTest {
 public:
  TcpTest(Context& context, bool ping_pong)
      : context_(context),
        settings_(read_settings(context, ping_pong)),
        bidirectional_(!ping_pong && context.arguments().flag("bidirectional")),
        engine_(context, settings_.interface),
        rounds_(planned_rounds(context, engine_.hosts())) {
    if (!ping_pong && !bidirectional_ && !pattern_has_direction(context.arguments())) {
      rounds_ = both_ways(rounds_);
    }
  }

  void run() {
    for (const std::int64_t size : context_.arguments().integers("msg_size")) {
      measure(size);
    }
    engine_.report_failures();
  }

 private:
  void measure(std::int64_t size) {
    // The warm-up covers slow start. TCP on shared CPUs seldom settles within the harness's usual 0.25%.
    const Sampling defaults{.target_error = 0.01, .warm_up_time = Seconds(0.05), .time_cap = Seconds(0.4)};
    const Traffic traffic{
        .message_bytes = size,
        .sampling = context_.sampling(defaults, {}, "iters"),
        .bidirectional = bidirectional_,
        .compared = !settings_.ping_pong,
        .make_end = [&](const Seat& seat) { return make_tcp_end(context_, settings_, seat.role, size); }};
    Estimate slowest;
    bool complete = true;
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      const auto report_link = [&](int from, int to, const PairFigure& figure, const Estimate& estimate) {
        report("link", size, estimate,
               fmt::format("_{}_{}:{}_{}:{}", round, figure.pair, engine_.hosts()[from], engine_.hosts()[to],
                           figure.local_rank));
        slowest = estimate.per_iteration > slowest.per_iteration ? estimate : slowest;
      };
      const std::vector<PairFigure> figures = engine_.run(rounds_[round], traffic);
      complete = complete && figures.size() == rounds_[round].size() * context_.position().local_size;
      for (const PairFigure& figure : figures) {
        const Pair& pair = rounds_[round][figure.pair];
        report_link(pair.client, pair.server, figure, figure.forth);
        if (figure.back) {
          report_link(pair.server, pair.client, figure, *figure.back);
        }
      }
    }
    if (complete) {
      const Position& at = context_.position();
      // Under a pattern, the name tells the group already.
      const bool tells_size = at.is_remnant && !at.pattern_group;
      report(tells_size ? fmt::format("slowest_of_{}_hosts", at.node_count) : "slowest", size, slowest, "");
    }
    engine_.report_slow_parts(traffic);
  }

  void report(std::string_view kind, std::int64_t size, const Estimate& estimate, std::string_view link) {
    if (context_.position().group_rank != 0) {
      return;
    }
    const std::string metric = fmt::format("{}_{}{}_{}{}", kind, pattern_place(context_), size,
                                           settings_.ping_pong ? "lat" : "bw", link);
    if (settings_.ping_pong) {
      context_.report_time(metric, {{.bytes = 2.0 * size}, estimate}, 1e6 / 2);
    } else {
      context_.report_rate(metric, {{.bytes = 1.0 * size}, estimate}, size / 1e9);
    }
  }

  Context& context_;
  TcpSettings settings_;
  bool bidirectional_;
  Engine engine_;
  std::vector<PairRound> rounds_;
};

}  // namespace

void run_tcp_bw(Context& context) {
  TcpTest(context, false).run();
}

void run_tcp_lat(Context& context) {
  TcpTest(context, true).run();
}

}  // namespace sb
