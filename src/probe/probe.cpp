#include "probe/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "probe/gpu_driver.hpp"
#include "probe/infiniband.hpp"
#include "probe/judge_health.hpp"
#include "probe/pci_bus.hpp"
#include "probe/readings.hpp"
#include "probe/sysfs.hpp"
#include "probe/xids.hpp"

namespace sb {
namespace {

namespace fs = std::filesystem;

/// An Xid older than this has most likely been dealt with.
constexpr double xid_lifetime_seconds = 2 * 3600;

void add_missing_gpus(const BusView& bus, const DriverView& driver, Hardware& hardware) {
  for (const std::string& pci_id : bus.ours) {
    if (std::ranges::find(driver.gpus, pci_id, &Gpu::pci_id) == driver.gpus.end()) {
      hardware.problems.push_back({Severity::Fault, "on the PCI bus, but the driver does not list it",
                                   "Look for NVRM lines in the kernel log, then reboot or reseat it.",
                                   "GPU at " + pci_id});
    }
  }
}

void add_gpu_health(const fs::path& root, Hardware& hardware) {
  // The driver takes tens of milliseconds for each GPU.
  std::vector<std::future<PartHealth>> readings;
  readings.reserve(hardware.gpus.size());
  for (const Gpu& gpu : hardware.gpus) {
    readings.push_back(std::async(std::launch::async, read_gpu_health, gpu));
  }
  for (std::size_t i = 0; i < readings.size(); ++i) {
    PartHealth& health = hardware.health.gpus.emplace_back(readings[i].get());
    reading::set(health, reading::pcie_device_width,
                 sysfs::number(root / "sys/bus/pci/devices" / hardware.gpus[i].pci_id / "max_link_width"));
  }
}

void add_xids(const fs::path& root, const BusView& bus, std::vector<Gpu> others,
              const std::optional<Health>& earlier, Hardware& hardware) {
  const auto xids = read_xids(root / "dev/kmsg");
  if (!xids) {
    hardware.problems.push_back({Severity::Note, "Xids were not checked: the kernel log cannot be read",
                                 "Run as root, or set kernel.dmesg_restrict to 0."});
    return;
  }
  for (const std::string& pci_id : bus.withheld) {
    others.push_back({.pci_id = pci_id});
  }
  add_new(hardware.problems,
          judge_xids(*xids, earlier ? earlier->uptime : hardware.health.uptime - xid_lifetime_seconds,
                     hardware.gpus, others));
}

void add_gpus(const fs::path& root, const std::optional<Health>& earlier, Hardware& hardware) {
  const BusView bus = gpus_on_bus(root);
  try {
    const DriverView driver = ask_gpu_driver();
    hardware.gpu_driver = driver.version;
    hardware.gpus = visible_gpus(driver.gpus);
    add_new(hardware.problems, driver.problems);
    add_missing_gpus(bus, driver, hardware);
    add_xids(root, bus, driver.gpus, earlier, hardware);
    add_gpu_health(root, hardware);
    // After a run, the processes are our own workers.
    for (const Gpu& gpu : earlier ? std::vector<Gpu>{} : hardware.gpus) {
      add_new(hardware.problems, other_processes(gpu));
    }
  } catch (const Unavailable& error) {
    if (!bus.ours.empty() || !hardware.gpus.empty()) {
      hardware.problems.push_back(
          {Severity::Unverified, fmt::format("its GPUs cannot be checked: {}", error.what())});
    }
  }
  // Without this, a container that was given no GPUs would pass on its CPUs alone.
  if (bus.hidden > 0 && bus.ours.empty() && hardware.gpus.empty() &&
      std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) {
    hardware.problems.push_back(
        {Severity::Unverified,
         fmt::format("it has {}, and this process may open none", counted(bus.hidden, "GPU")),
         "Give them to the container or job, as with docker run --gpus all; or set CUDA_VISIBLE_DEVICES to "
         "nothing, to test only the rest."});
  }
}

}  // namespace

Hardware probe_hardware(const os::Topology& topology, const std::optional<Health>& earlier,
                        const fs::path& root) {
  Hardware hardware{.hostname = os::hostname(),
                    .kernel = sysfs::text(root / "proc/sys/kernel/osrelease"),
                    .cpu_model = topology.cpu_model(),
                    .cores = static_cast<int>(topology.cores().size()),
                    .numa_nodes = static_cast<int>(topology.numa_nodes().size()),
                    .memory_bytes = topology.memory_bytes(),
                    .health = {.uptime = sysfs::number(root / "proc/uptime").value_or(0)}};
  add_gpus(root, earlier, hardware);
  read_infiniband(root, hardware);
  add_new(hardware.problems, judge_health(hardware.health, earlier));
  return hardware;
}

}  // namespace sb
