#include "probe/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "probe/gpu_driver.hpp"
#include "probe/pci_bus.hpp"

namespace sb {

std::vector<Problem> missing_gpus(std::span<const std::string> on_bus, std::span<const Gpu> from_driver) {
  std::vector<Problem> problems;
  for (const std::string& pci_id : on_bus) {
    if (std::ranges::find(from_driver, pci_id, &Gpu::pci_id) == from_driver.end()) {
      problems.push_back({Severity::Fault, "it is on the PCI bus, but the driver does not list it",
                          "Look for NVRM lines in the kernel log, then reboot or reseat it.",
                          "GPU at " + pci_id});
    }
  }
  return problems;
}

Hardware probe_hardware(const os::Topology& topology) {
  Hardware hardware{.hostname = os::hostname(),
                    .kernel = os::read_attribute("/proc/sys/kernel/osrelease").value_or(""),
                    .cpu_model = topology.cpu_model(),
                    .cores = static_cast<int>(topology.cores().size()),
                    .numa_nodes = static_cast<int>(topology.numa_nodes().size()),
                    .memory_bytes = topology.memory_bytes()};
  const std::vector<std::string> on_bus = gpus_on_bus("/");
  try {
    const DriverView driver = ask_gpu_driver();
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    hardware.gpu_driver = driver.version;
    hardware.gpus = visible != nullptr ? select_gpus(driver.gpus, visible) : driver.gpus;
    hardware.problems = missing_gpus(on_bus, driver.gpus);
    hardware.problems.insert(hardware.problems.end(), driver.problems.begin(), driver.problems.end());
  } catch (const Unavailable& error) {
    if (!on_bus.empty()) {
      hardware.problems.push_back(
          {Severity::Unverified, fmt::format("the PCI bus shows {} that cannot be tested: {}",
                                             counted(on_bus.size(), "GPU"), error.what())});
    }
  }
  return hardware;
}

}  // namespace sb
