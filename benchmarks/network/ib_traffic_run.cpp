#include <fmt/core.h>

#include <set>

#include "benchmarks/network/traffic/board.hpp"
#include "benchmarks/network/traffic/engine.hpp"
#include "benchmarks/network/traffic/rounds.hpp"
#include "benchmarks/network/verbs/rail.hpp"
#include "benchmarks/network/verbs/verbs_end.hpp"
#include "benchmarks/rank.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

using namespace network;

/// One command, size and direction, as a metric's name begins.
struct Case {
  std::string command;
  /// 0 stands for all sizes.
  std::int64_t size = 0;
  std::string direction;

  bool latency() const { return command.ends_with("lat"); }
  std::vector<std::int64_t> sizes() const { return size > 0 ? std::vector{size} : all_message_sizes(); }
  VerbsTest test(std::int64_t bytes) const {
    return {.verb = verb_in(command),
            .latency = latency(),
            .message_bytes = static_cast<std::uint32_t>(bytes),
            .uses_gpu = direction != "cpu-to-cpu"};
  }
};

std::vector<Case> cases_of(const Arguments& arguments) {
  std::vector<std::string> directions = arguments.texts("direction");
  if (directions.empty()) {
    directions = {arguments.given("gpu_dev") ? "gpu-to-gpu" : "cpu-to-cpu"};
  }
  std::vector<Case> cases;
  for (const std::int64_t size : arguments.integers("msg_size")) {
    for (const std::string& command : arguments.texts("command")) {
      for (const std::string& direction : directions) {
        cases.push_back({command, size, direction});
      }
    }
  }
  return cases;
}

/// A figure with all that is needed to report it.
struct Candidate {
  Measurement measurement;
  /// Gigabytes an iteration for a bandwidth; microseconds a second of it for a latency.
  double scale = 0;
  double value = 0;
};

Candidate candidate_from(const PairFigure& figure, const VerbsTest& test) {
  const double bytes = test.message_bytes;
  Estimate estimate = figure.forth;
  if (test.latency) {
    const double messages = test.ping_pong() ? 2 : 1;
    return {{{.bytes = messages * bytes}, estimate},
            1e6 / messages,
            estimate.per_iteration.count() * 1e6 / messages};
  }
  if (figure.back) {
    estimate.per_iteration =
        Seconds(1 / (1 / estimate.per_iteration.count() + 1 / figure.back->per_iteration.count()));
    estimate.quality.iterations += figure.back->quality.iterations;
  }
  return {{{.bytes = bytes}, estimate}, bytes / 1e9, bytes / 1e9 / estimate.per_iteration.count()};
}

/// All cases and rounds on one adapter of each rank.
class RailTest {
 public:
  /// `first_label` is what the metrics of local rank 0 end with.
  RailTest(Context& context, const Rail& rail, int first_label)
      : context_(context),
        rail_(rail),
        first_label_(first_label),
        engine_(context, rail.name()),
        rounds_(planned_rounds(context, engine_.hosts())) {}

  void run() {
    for (const Case& each : cases_of(context_.arguments())) {
      for (std::size_t round = 0; round < rounds_.size(); ++round) {
        measure(each, round);
      }
      engine_.report_slow_parts(traffic_of(each, each.sizes().back()));
    }
    engine_.report_failures();
  }

 private:
  void measure(const Case& which, std::size_t round) {
    // By pair and local rank. Over all sizes, the largest value is the figure.
    std::map<std::pair<int, int>, Candidate> largest;
    std::map<std::pair<int, int>, std::size_t> sizes_measured;
    const std::vector<std::int64_t> sizes = which.sizes();
    for (const std::int64_t size : sizes) {
      for (const PairFigure& figure : engine_.run(rounds_[round], traffic_of(which, size))) {
        const std::pair key(figure.pair, figure.local_rank);
        ++sizes_measured[key];
        if (Candidate candidate = candidate_from(figure, which.test(size));
            candidate.value > largest[key].value) {
          largest[key] = std::move(candidate);
        }
      }
    }
    for (const auto& [key, figure] : largest) {
      if (context_.position().group_rank == 0 && sizes_measured[key] == sizes.size()) {
        const Pair& pair = rounds_[round][key.first];
        const std::string metric =
            fmt::format("{}_{}{}_{}_{}_{}:{}_{}:{}", which.command, pattern_place(context_), which.size,
                        which.direction, round, key.first, engine_.hosts()[pair.server],
                        engine_.hosts()[pair.client], first_label_ + key.second);
        (context_.*(which.latency() ? &Context::report_time : &Context::report_rate))(
            metric, figure.measurement, figure.scale);
      }
    }
  }

  Traffic traffic_of(const Case& which, std::int64_t size) {
    const VerbsTest test = which.test(size);
    return {.message_bytes = test.message_bytes,
            .sampling = verbs_sampling(context_),
            .bidirectional = !test.latency && context_.arguments().flag("bidirectional"),
            .compared = !test.latency && size == which.sizes().back(),
            .make_end = [this, test, direction = which.direction](const Seat& seat) {
              const bool on_client_host = (seat.role == Role::Client) != seat.reversed;
              const bool on_gpu = on_client_host ? direction.starts_with("gpu") : direction.ends_with("gpu");
              const Port& port = rail_.port();
              return make_verbs_end(context_, port, on_gpu ? &gpu() : nullptr, test, seat.role);
            }};
  }

  const CudaDevice& gpu() {
    if (!gpu_) {
      const std::string ordinal = expand_for_rank(context_, "gpu_dev");
      gpu_.emplace(ordinal.empty() ? first_label_ + context_.position().local_rank : parse_integer(ordinal));
    }
    return *gpu_;
  }

  Context& context_;
  const Rail& rail_;
  int first_label_;
  std::optional<CudaDevice> gpu_;
  Engine engine_;
  std::vector<PairRound> rounds_;
};

/// The indexes at which some host of the group has an adapter with a link.
std::set<int> indexes_in_use(Context& context, std::span<const Adapter> adapters) {
  Notices own;
  for (int index = 0; const Adapter& adapter : indexed_adapters(adapters)) {
    if (adapter.active) {
      own[index] = "";
    }
    ++index;
  }
  std::set<int> indexes;
  for (const auto& [index, nothing] : swap_notices(context, own)) {
    indexes.insert(index);
  }
  if (indexes.empty()) {
    throw NoHardware("no InfiniBand or RoCE adapter has a link");
  }
  return indexes;
}

}  // namespace

void run_ib_traffic(Context& context) {
  // A host whose adapters cannot be used stays in the group, so that the others are measured.
  std::vector<Adapter> adapters;
  bool has_hardware = true;
  try {
    adapters = find_adapters();
    has_hardware = !adapters.empty();
  } catch (const Unavailable& error) {
    context.report_problem({Severity::Unverified, fmt::format("could not run: {}", error.what())},
                           return_code::not_available);
  }
  if (context.gather(has_hardware ? "yes" : "").empty()) {
    throw NoHardware("no InfiniBand or RoCE adapter was found");
  }

  const std::string choice =
      context.arguments().flag("set_ib_devices")
          ? item_for_rank(context, "IB_DEVICES").value_or(std::to_string(context.position().local_rank))
          : expand_for_rank(context, "ib_dev");
  const std::string numa = expand_for_rank(context, "numa_dev");
  if (choice != "all") {
    RailTest(context, Rail(context, adapters, choice, numa), 0).run();
    return;
  }
  if (context.position().local_size > 1) {
    throw InputError("'ib_dev: all' takes one rank a host");
  }
  for (const int index : indexes_in_use(context, adapters)) {
    RailTest(context, Rail(context, adapters, std::to_string(index), numa), index).run();
  }
}

}  // namespace sb
