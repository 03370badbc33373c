#include "gpu/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "probe/nvml.hpp"
#include "probe/sysfs.hpp"
#include "probe/throttle.hpp"

namespace sb::gpu {
namespace {

/// Makes the GPU current, and gives NVML's handle for it.
nvmlDevice_t open_device(int ordinal) {
  std::array<char, NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE> pci_id{};
  check(cudaDeviceGetPCIBusId(pci_id.data(), pci_id.size(), ordinal), "finding the GPU");
  // NVML starts while CUDA makes its context.
  auto handle = std::async(std::launch::async, [&] {
    nvmlDevice_t device = nullptr;
    nvml::require(SB_NVML(nvmlDeviceGetHandleByPciBusId_v2)(pci_id.data(), &device));
    return device;
  });
  check(cudaSetDevice(ordinal), "opening the GPU");
  return handle.get();
}

}  // namespace

int device_count() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for a GPU");
  return count;
}

int ordinal_for_rank(const Context& context, int index, int per_rank) {
  const bool shares_host = context.task().step.grouping != Grouping::None;
  const int wanted = (shares_host ? context.position().local_rank * per_rank : 0) + index;
  // NCCL lets ranks share a GPU only if they seem to be on different hosts.
  if (wanted >= device_count() && !context.variables().contains("NCCL_HOSTID")) {
    throw Unavailable(fmt::format("it needs {}, and sees {}", counted(wanted + 1, "GPU"), device_count()));
  }
  return wanted % device_count();
}

std::deque<Device> all_devices(Context& context) {
  std::vector<std::future<nvmlDevice_t>> opening;
  opening.reserve(device_count());
  for (int ordinal = 0; ordinal < device_count(); ++ordinal) {
    opening.push_back(std::async(std::launch::async, open_device, ordinal));
  }
  std::deque<Device> devices;
  for (auto& opened : opening) {
    opened.get();
    devices.emplace_back(context, static_cast<int>(devices.size()));
  }
  if (devices.size() == 1) {
    context.report_gpu(devices.front().identity());
  }
  return devices;
}

void side_by_side(Context& context, const std::function<void(Device&)>& test) {
  std::deque<Device> devices = all_devices(context);
  std::vector<std::future<void>> running;
  running.reserve(devices.size());
  for (Device& device : devices) {
    running.push_back(std::async(std::launch::async, [&] {
      try {
        device.activate();
        test(device);
      } catch (const Fault& error) {
        context.report_problem(
            {Severity::Fault, error.what(), "Reset the GPU and test again.", describe(device.identity())});
      }
    }));
  }
  for (auto& finished : running) {
    finished.get();
  }
}

Device::Device(Context& context, int ordinal)
    : context_(context), ordinal_(ordinal), nvml_(open_device(ordinal)), identity_(nvml::identify(nvml_)) {
  // What the job before left, and this one has not taken, would hold some of the GPU's memory.
  context.kept().reset();
}

Device::Device(Context& context) : Device(context, ordinal_for_rank(context)) {
  context.report_gpu(identity_);
  if (const auto node = numa_node(); node && context.binding().cpu_nodes.empty()) {
    context.topology().bind({.cpu_nodes = {*node}, .memory_nodes = context.binding().memory_nodes});
  }
}

void Device::activate() const {
  check(cudaSetDevice(ordinal_), "opening the GPU");
}

int Device::attribute(cudaDeviceAttr attribute) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal_), "asking about the GPU");
  return value;
}

int Device::capability() const {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
}

std::optional<int> Device::numa_node() const {
  const auto node =
      static_cast<int>(sysfs::number("/sys/bus/pci/devices/" + identity_.pci_id + "/numa_node").value_or(-1));
  return context_.topology().has_cores(node) ? std::optional(node) : std::nullopt;
}

std::optional<double> Device::memory_peak() const {
  const double peak =
      2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  return peak > 0 ? std::optional(peak) : std::nullopt;
}

std::optional<double> Device::pcie_peak() const {
  constexpr std::array lane_rate_by_generation = {0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};
  const unsigned generation = nvml::read(SB_NVML(nvmlDeviceGetMaxPcieLinkGeneration), nvml_).value_or(0);
  const unsigned lanes = nvml::read(SB_NVML(nvmlDeviceGetMaxPcieLinkWidth), nvml_).value_or(0);
  const bool known = generation > 0 && generation <= lane_rate_by_generation.size() && lanes > 0;
  return known ? std::optional(lanes * lane_rate_by_generation.at(generation - 1)) : std::nullopt;
}

bool Device::verify(const std::string& what, void* output, std::size_t bytes,
                    const std::function<void(Mismatches*)>& enqueue_check) {
  activate();
  synchronize(stream());
  context_.before_check(output, bytes);
  enqueue_check(tally_.on_device());
  const auto mismatches = tally_.take();
  if (mismatches) {
    context_.wrong_data(fmt::format("gave wrong data in {}: {}", what, describe(*mismatches)),
                        describe(identity_));
  }
  return !mismatches;
}

void Device::note_conditions(const Conditions& conditions) {
  if (has_slowdown(conditions.throttle_reasons) && !std::exchange(slowdown_reported_, true)) {
    context_.report_problem({Severity::Fault,
                             fmt::format("was throttled to {:.0f} MHz at {:.0f} C and {:.0f} W: {}",
                                         conditions.sm_clock_mhz, conditions.temperature_celsius,
                                         conditions.power_watts, join(conditions.throttle_reasons, ", ")),
                             "Check its cooling and its power supply.", describe(identity_)});
  }
  const bool shared_on_purpose = context_.variables().contains("NCCL_HOSTID");
  if (!shared_on_purpose && !std::exchange(others_looked_for_, true)) {
    if (const std::size_t processes = nvml::compute_processes(nvml_).size(); processes > 1) {
      context_.report_problem({Severity::Note,
                               "shared the GPU with another process, the likely cause of any slow figure",
                               "nvidia-smi names it; test again without it.", describe(identity_)});
    }
  }
}

}  // namespace sb::gpu
