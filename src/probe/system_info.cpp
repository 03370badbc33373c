#include "probe/system_info.hpp"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#include "core/json.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "probe/sysfs.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

std::vector<std::vector<std::string>> rows_of(const fs::path& file) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : split(sysfs::text(file), '\n')) {
    if (!line.empty()) {
      rows.push_back(split(line, ' '));
    }
  }
  return rows;
}

std::string gibibytes(double bytes) {
  return fmt::format("{:.1f}G", bytes / 0x1p30);
}

Json system() {
  utsname kernel{};
  uname(&kernel);
  Json parameters = Json::object();
  for (const char* group : {"kernel", "vm", "fs", "net/core"}) {
    for (const fs::path& file : sysfs::children(fs::path("/proc/sys") / group)) {
      if (const std::string value = sysfs::text(file); !value.empty()) {
        parameters[join(split(file.lexically_relative("/proc/sys").string(), '/'), ".")] = value;
      }
    }
  }
  Json modules = Json::array();
  for (const auto& row : rows_of("/proc/modules")) {
    modules.push_back({{"Module", row.at(0)}, {"Size", row.at(1)}, {"Used", row.at(2)}, {"by", row.at(3)}});
  }
  Json firmware = Json::object();
  for (const char* name :
       {"bios_vendor", "bios_version", "bios_date", "board_vendor", "board_name", "product_serial"}) {
    if (const std::string value = sysfs::text(fs::path("/sys/class/dmi/id") / name); !value.empty()) {
      firmware[name] = value;
    }
  }
  return {{"system_manufacturer", sysfs::text("/sys/class/dmi/id/sys_vendor")},
          {"system_product", sysfs::text("/sys/class/dmi/id/product_name")},
          {"os", join(split_words(sysfs::fields("/etc/os-release", '=')["PRETTY_NAME"]), " ")},
          {"uname", fmt::format("{} {} {} {} {}", kernel.sysname, kernel.nodename, kernel.release,
                                kernel.version, kernel.machine)},
          {"kernel_parameters", parameters},
          {"kernel_modules", modules},
          {"dmidecode", firmware}};
}

Json processor(const Hardware& hardware) {
  utsname kernel{};
  uname(&kernel);
  auto details = sysfs::fields("/proc/cpuinfo");
  const std::string online = sysfs::text("/sys/devices/system/cpu/online");
  Json cpu = {{"Architecture", kernel.machine},
              {"Model name", hardware.cpu_model},
              {"On-line CPU(s) list", online},
              {"NUMA node(s)", std::to_string(hardware.numa_nodes)}};
  if (!online.empty()) {
    cpu["CPU(s)"] = std::to_string(parse_index_list(online).size());
  }
  for (const auto& [key, field] : {std::pair{"Vendor ID", "vendor_id"},
                                   {"CPU family", "cpu family"},
                                   {"Model", "model"},
                                   {"Stepping", "stepping"},
                                   {"Core(s) per socket", "cpu cores"},
                                   {"CPU MHz", "cpu MHz"},
                                   {"Flags", "flags"}}) {
    if (details.contains(field)) {
      cpu[key] = details[field];
    }
  }
  return cpu;
}

Json storage() {
  Json file_systems = Json::array();
  for (const auto& row : rows_of("/proc/mounts")) {
    // Only local ones: asking a dead network mount would hang.
    if (struct statvfs space{}; row.at(0).starts_with("/dev/") && statvfs(row.at(1).c_str(), &space) == 0) {
      file_systems.push_back({{"Filesystem", row.at(0)},
                              {"Type", row.at(2)},
                              {"Size", gibibytes(1.0 * space.f_blocks * space.f_frsize)},
                              {"Avail", gibibytes(1.0 * space.f_bavail * space.f_frsize)},
                              {"Mounted", row.at(1)},
                              {"Block_size", std::to_string(space.f_bsize)}});
    }
  }
  Json disks = Json::array();
  for (const fs::path& disk : sysfs::children("/sys/block")) {
    if (const double sectors = sysfs::number(disk / "size").value_or(0); sectors > 0) {
      disks.push_back({{"NAME", disk.filename()},
                       {"SIZE", gibibytes(512 * sectors)},
                       {"MODEL", sysfs::text(disk / "device/model")},
                       {"Rotational", sysfs::text(disk / "queue/rotational")},
                       {"Block_size", sysfs::text(disk / "queue/physical_block_size")}});
    }
  }
  return {{"file_system", file_systems}, {"block_device", disks}};
}

Json network() {
  Json interfaces = Json::array();
  for (const fs::path& interface : sysfs::children("/sys/class/net")) {
    if (const std::string driver = sysfs::link_name(interface / "device/driver"); !driver.empty()) {
      interfaces.push_back({{"logical_name", interface.filename()},
                            {"disabled", sysfs::text(interface / "operstate") == "down"},
                            {"driver", driver},
                            {"speed", sysfs::text(interface / "speed")}});
    }
  }
  Json status = Json::object();
  Json adapters = Json::object();
  for (const fs::path& adapter : sysfs::children("/sys/class/infiniband")) {
    for (const char* name : {"hca_type", "board_id", "fw_ver", "node_guid"}) {
      adapters[adapter.filename()][name] = sysfs::text(adapter / name);
    }
    for (const fs::path& port : sysfs::children(adapter / "ports")) {
      for (const char* name : {"state", "phys_state", "rate", "link_layer"}) {
        status[adapter.filename()]["Port " + port.filename().string()][name] = sysfs::text(port / name);
      }
    }
  }
  return {{"nic", interfaces},
          {"ib", {{"ib_device_status", status}, {"ib_device_info", adapters}}},
          {"ofed_version", sysfs::text("/sys/module/mlx5_core/version")}};
}

Json pci_devices() {
  Json devices = Json::object();
  std::vector<std::string> paths;
  for (const fs::path& device : sysfs::children("/sys/bus/pci/devices")) {
    Json& entry = devices[device.filename()] = {{"driver", sysfs::link_name(device / "driver")}};
    for (const char* name : {"vendor", "device", "class", "numa_node", "current_link_speed",
                             "current_link_width", "max_link_speed", "max_link_width"}) {
      if (const std::string value = sysfs::text(device / name); !value.empty()) {
        entry[name] = value;
      }
    }
    paths.push_back(fs::weakly_canonical(device).lexically_relative("/sys/devices"));
  }
  return {{"pcie_topo", join(paths, "\n")}, {"pcie_info", devices}};
}

Json accelerators(const Hardware& hardware) {
  Json gpus = Json::array();
  for (std::size_t i = 0; i < hardware.gpus.size(); ++i) {
    const Gpu& gpu = hardware.gpus[i];
    gpus.push_back({{"@id", gpu.pci_id},
                    {"product_name", gpu.model},
                    {"uuid", gpu.uuid},
                    {"serial", gpu.serial},
                    {"vbios_version", gpu.vbios},
                    {"fb_memory_usage", {{"total", fmt::format("{} MiB", gpu.memory_bytes >> 20)}}}});
    if (i < hardware.health.gpus.size()) {
      gpus.back()["health"] = hardware.health.gpus[i].readings;
    }
  }
  return {{"gpu_count", hardware.gpus.size()},
          {"nvidia_info",
           {{"driver_version", hardware.gpu_driver},
            {"attached_gpus", std::to_string(gpus.size())},
            {"gpu", gpus}}},
          {"nv_peer_mem_version", sysfs::text("/sys/module/nvidia_peermem/version")}};
}

}  // namespace

std::string system_info(const Hardware& hardware) {
  const nlohmann::ordered_json info = {
      {"System", system()},
      {"CPU", processor(hardware)},
      {"Memory", {{"total_capacity", gibibytes(static_cast<double>(hardware.memory_bytes))}}},
      {"Storage", storage()},
      {"Network", network()},
      {"PCIe", pci_devices()},
      {"Accelerator", accelerators(hardware)}};
  return dump(info, 2) + '\n';
}

}  // namespace sb
