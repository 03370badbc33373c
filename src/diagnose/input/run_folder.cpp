#include "diagnose/input/run_folder.hpp"

#include <fmt/core.h>

#include "core/codec.hpp"
#include "core/regex.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "diagnose/input/evidence.hpp"
#include "diagnose/input/json_parser.hpp"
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

int node_of(const std::string& host, NodesByHost& nodes, const fs::path& folder, Fleet& fleet) {
  const auto found = nodes.find(host);
  return found != nodes.end() ? found->second : (nodes[host] = fleet.add_node(host, folder.string()));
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

std::vector<std::string> lines_of(const fs::path& path) {
  return fs::exists(path) ? split(os::read_file(path, size_limit), '\n') : std::vector<std::string>{};
}

void read_patterns(const fs::path& folder, Fleet& fleet) {
  static const Regex heading(R"(^benchmark_name: (\S+))");
  std::string step;
  int round = 0;
  for (const std::string& line : lines_of(folder / "mpi_pattern.txt")) {
    if (const auto name = heading.search(line)) {
      step = name->at(1);
      round = 0;
    } else if (!trim(line).empty()) {
      int group = 0;
      for (const std::string& hosts : split(trim(line), ';')) {
        fleet.pattern_groups[fmt::format("{}/{}_{}", step, round, group++)] = split(hosts, ',');
      }
      ++round;
    }
  }
}

/// What `sb node info` of SuperBench says, as far as it tells like hardware from unlike.
class SystemInfoReader : public ObjectReader {
 public:
  SystemInfoReader(const fs::path& path, FleetNode& node) : json_(path.string()), node_(node) {}

  void parse(const JsonObject& object) override {
    const simdjson::dom::object info = json_.parse(object);
    const auto text = [](const auto& element) {
      std::string_view value;
      return std::string(element.get(value) == simdjson::SUCCESS ? value : "");
    };
    hardware_.cpu_model = text(info["CPU"]["Model name"]);
    hardware_.gpu_driver = text(info["Accelerator"]["nvidia_info"]["driver_version"]);
    const auto add = [&](simdjson::dom::element gpu) {
      hardware_.gpus.push_back({.index = static_cast<int>(hardware_.gpus.size()),
                                .model = text(gpu["product_name"]),
                                .uuid = text(gpu["uuid"]),
                                .pci_id = text(gpu["pci"]["pci_bus_id"]),
                                .serial = text(gpu["serial"]),
                                .vbios = text(gpu["vbios_version"])});
    };
    const auto gpus = info["Accelerator"]["nvidia_info"]["gpu"];
    if (simdjson::dom::array several; gpus.get(several) == simdjson::SUCCESS) {
      for (const simdjson::dom::element gpu : several) {
        add(gpu);
      }
    } else if (gpus.is_object()) {
      add(gpus.value_unsafe());
    }
  }

  void commit() override {
    if (!hardware_.cpu_model.empty() || !hardware_.gpus.empty()) {
      node_.hardware = hardware_;
    }
  }

 private:
  JsonParser json_;
  FleetNode& node_;
  Hardware hardware_;
};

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
  NodesByHost nodes = read_results_file(folder / "results-summary.jsonl", fleet).nodes;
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
  read_patterns(folder, fleet);
}

void read_superbench_run(const fs::path& folder, Fleet& fleet) {
  NodesByHost nodes = read_results_file(folder / "results-summary.jsonl", fleet).nodes;
  if (fs::exists(folder / "nodes")) {
    for (const auto& entry : nodes) {
      const fs::path own = folder / "nodes" / entry.first;
      read_step_series(own, entry.second, fleet);
      if (const fs::path info = own / "sys_info.json"; fs::exists(info)) {
        read_objects(info,
                     [&] { return std::make_unique<SystemInfoReader>(info, fleet.nodes[entry.second]); });
      }
    }
  }
  for (const std::string& line : lines_of(folder / "hostfile")) {
    if (const std::string_view host = trim(line); !host.empty() && !host.starts_with('#')) {
      node_of(std::string(host.substr(0, host.find_first_of(" \t"))), nodes, folder, fleet);
    }
  }
  read_patterns(folder, fleet);
}

}  // namespace sb
