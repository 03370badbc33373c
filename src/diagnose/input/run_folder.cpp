#include "diagnose/input/run_folder.hpp"

#include <fmt/core.h>

#include "core/codec.hpp"
#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "diagnose/input/evidence.hpp"
#include "diagnose/input/json_objects.hpp"
#include "diagnose/input/pattern_groups.hpp"
#include "diagnose/input/results_file.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t size_limit = 256 << 20;

/// Decodes each object of a file, and hands the values to `take` in order.
template <class Value>
class Decoder : public ObjectReader {
 public:
  using Take = std::function<void(Value&)>;

  Decoder(const fs::path& path, Take take, bool may_be_cut_off)
      : file_(path.string()), take_(std::move(take)), may_be_cut_off_(may_be_cut_off) {}

  void parse(const JsonObject& object) override {
    if (!may_be_cut_off_ || object.text.end()[0] == '\n') {
      values_.emplace_back(
          object.line, located({file_, object.line}, "corrupt", [&] { return decode<Value>(object.text); }));
    }
  }

  void commit() override {
    for (auto& item : std::exchange(values_, {})) {
      located({file_, item.first}, "corrupt", [&] { take_(item.second); });
    }
  }

 private:
  std::string file_;
  Take take_;
  bool may_be_cut_off_;
  std::vector<std::pair<int, Value>> values_;
};

template <class Value>
void decode_each(const fs::path& path, const typename Decoder<Value>::Take& take,
                 bool may_be_cut_off = false) {
  read_objects(path, [&] { return std::make_unique<Decoder<Value>>(path, take, may_be_cut_off); });
}

RunRecord read_run_record(const fs::path& path) {
  const std::string text = os::read_file(path, size_limit);
  // The version comes first, since a later format may not decode.
  static const Regex version_key(R"("format_version"\s*:\s*(\d{1,9}))");
  const auto written = version_key.search(text);
  if (written && parse_integer(written->at(1)) > format_version) {
    throw InputError({path.string()}, fmt::format("has format {}, and this sb reads up to {}; use a newer sb",
                                                  written->at(1), format_version));
  }
  RunRecord run = located({path.string()}, "corrupt", [&] { return decode<RunRecord>(text); });
  if (!written || run.plan.hosts.empty()) {
    throw InputError({path.string()}, "corrupt: it lacks its format_version or its hosts");
  }
  return run;
}

/// All that a killed run leaves is its journal.
void replay_journal(const fs::path& folder, const std::shared_ptr<const Plan>& plan, Fleet& fleet) {
  std::vector<NodeRecord> records(plan->hosts.size());
  if (fs::exists(folder / "journal.jsonl")) {
    const auto take = [&](const Envelope& envelope) {
      if (envelope.host >= std::ssize(records)) {
        throw InputError(fmt::format("the plan has no host {}", envelope.host));
      }
      if (envelope.host >= 0) {
        add_to_record(records[envelope.host], envelope.message);
      }
    };
    decode_each<Envelope>(folder / "journal.jsonl", take, true);
  }
  for (std::size_t host = 0; host < records.size(); ++host) {
    const int node = fleet.add_node(plan->hosts[host], folder.string());
    located({folder / "journal.jsonl"}, "corrupt",
            [&] { fleet.nodes[node].take_record(std::move(records[host]), plan); });
  }
}

}  // namespace

void read_own_run(const fs::path& folder, Fleet& fleet) {
  RunRecord run = read_run_record(folder / "run.json");
  const auto plan = std::make_shared<const Plan>(std::move(run.plan));
  if (run.state != RunState::Finished) {
    fleet.problems.push_back({Severity::Unverified,
                              fmt::format("the run in {} did not finish", folder.string()),
                              "Finish it with sb run --resume."});
  }
  if (run.state == RunState::Running) {
    replay_journal(folder, plan, fleet);
    return;
  }
  NodesByHost nodes = read_results_file(folder / "results-summary.jsonl", fleet);
  decode_each<NodeRecord>(folder / "nodes.jsonl", [&](NodeRecord& record) {
    const int node = node_of(record.node, nodes, folder, fleet);
    fleet.nodes[node].take_record(std::move(record), plan);
  });
  std::vector<int> planned;
  for (const std::string& host : plan->hosts) {
    planned.push_back(node_of(host, nodes, folder, fleet));
    if (FleetNode& node = fleet.nodes[planned.back()]; !node.plan) {
      node.problems.push_back(
          {Severity::Unverified, "was planned, and is not in nodes.jsonl", "Run it again."});
    }
  }
  if (fs::exists(folder / "journal.jsonl")) {
    read_journal_evidence(folder / "journal.jsonl", *plan, planned, fleet);
  }
  read_pattern_groups(folder, fleet);
}

}  // namespace sb
