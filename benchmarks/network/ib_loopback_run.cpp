#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/network/traffic/engine.hpp"
#include "benchmarks/network/verbs/rail.hpp"
#include "benchmarks/network/verbs/verbs_end.hpp"
#include "benchmarks/rank.hpp"

namespace sb {
namespace {

using namespace network;

/// The indexes of the adapters that have a link.
std::vector<std::string> linked_adapters(Context& context, std::span<const Adapter> adapters) {
  std::vector<std::string> indexes;
  for (int index = 0; const Adapter& adapter : indexed_adapters(adapters)) {
    if (adapter.active) {
      indexes.push_back(std::to_string(index));
    } else {
      context.report_problem({.text = "was left out: it has no link", .part = adapter.name});
    }
    ++index;
  }
  if (indexes.empty()) {
    throw NoHardware("no InfiniBand or RoCE adapter has a link");
  }
  return indexes;
}

/// What a metric ends with: the adapter's index, or its name if it has none.
std::string label_of(const std::string& name, std::span<const Adapter> adapters) {
  const std::vector<Adapter> indexed = indexed_adapters(adapters);
  const auto found = std::ranges::find(indexed, name, &Adapter::name);
  return found == indexed.end() ? name : std::to_string(found - indexed.begin());
}

void measure_adapter(Context& context, const Rail& rail, const std::string& label) {
  const Arguments& arguments = context.arguments();
  Engine engine(context, rail.name());
  for (const std::string& command : arguments.texts("commands")) {
    for (const std::int64_t size :
         arguments.given("msg_size") ? arguments.integers("msg_size") : all_message_sizes()) {
      const VerbsTest test{.verb = verb_in(command), .message_bytes = static_cast<std::uint32_t>(size)};
      const std::vector<PairFigure> figures = engine.run(
          {{0, 0}},
          {.message_bytes = size, .sampling = verbs_sampling(context), .make_end = [&](const Seat& seat) {
             return make_verbs_end(context, rail.port(), nullptr, test, seat.role);
           }});
      if (figures.empty()) {
        break;
      }
      context.report_rate(fmt::format("ib_{}_bw_{}:{}", command, size, label),
                          {{.bytes = 1.0 * size}, figures.front().forth}, size / 1e9);
    }
  }
  engine.report_failures();
}

}  // namespace

void run_ib_loopback(Context& context) {
  if (context.position().group_size > 1) {
    throw InputError("each rank works alone, so its mode must be 'local'");
  }
  const std::vector<Adapter> adapters = find_adapters();
  if (adapters.empty()) {
    throw NoHardware("no InfiniBand or RoCE adapter was found");
  }
  const std::string choice =
      item_for_rank(context, "IB_DEVICES").value_or(context.arguments().text("ib_index"));
  const std::string numa = item_for_rank(context, "NUMA_NODES").value_or("");
  for (const std::string& each : choice == "all" ? linked_adapters(context, adapters) : std::vector{choice}) {
    const Rail rail(context, adapters, each, numa);
    measure_adapter(context, rail, label_of(rail.name(), adapters));
  }
}

}  // namespace sb
