#include "diagnose/input/superbench_folder.hpp"

#include "core/text.hpp"
#include "diagnose/input/evidence.hpp"
#include "diagnose/input/json_parser.hpp"
#include "diagnose/input/pattern_groups.hpp"
#include "diagnose/input/shifted_ranks.hpp"
#include "os/files.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hostfile_limit = 16 << 20;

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

void read_superbench_run(const fs::path& folder, Fleet& fleet) {
  NodesByHost nodes = read_results_file(folder / "results-summary.jsonl", fleet);
  restore_shifted_ranks(nodes, fleet);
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
  const fs::path hostfile = folder / "hostfile";
  for (const std::string& line :
       fs::exists(hostfile) ? os::read_lines(hostfile, hostfile_limit) : std::vector<std::string>{}) {
    if (const std::string_view host = trim(line); !host.empty() && !host.starts_with('#')) {
      node_of(std::string(host.substr(0, host.find_first_of(" \t"))), nodes, folder, fleet);
    }
  }
  read_pattern_groups(folder, fleet);
}

}  // namespace sb
