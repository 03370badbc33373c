#include "probe/judge_health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "probe/readings.hpp"
#include "probe/throttle.hpp"

namespace sb {
namespace {

using namespace reading;
using enum Severity;

/// Judges one part, among the others of its host.
class Judge {
 public:
  Judge(const PartHealth& part, std::span<const PartHealth> siblings, std::span<const PartHealth> earlier,
        double seconds, std::vector<Problem>& problems)
      : part_(part), siblings_(siblings), seconds_(std::max(seconds, 60.0)), problems_(problems) {
    if (const auto found = std::ranges::find(earlier, part.part, &PartHealth::part); found != earlier.end()) {
      earlier_ = *found;
    }
  }

  void gpu() {
    memory();
    pcie();
    nvlink();
    clocks();
    unread();
  }

  void port() {
    constexpr double down = 1;
    constexpr double active = 4;
    const char* advice = "Check its cable, its transceiver and the switch port.";
    if (value(port_state) == down) {
      // Uncabled ports are common, so one that was never up counts only where most of its kind are.
      const bool has_been_up = value(link_downed) > 0 || growth(port_state) < 0;
      const bool should_be_up = has_been_up || 2 * alike(port_state, active) > alike();
      tell(should_be_up ? Fault : Note,
           should_be_up ? "the link is down" : "the link is down, and taken for unused", advice);
      return;
    }
    tell_if(value(port_state) < active, Fault, "the link is up but not active",
            "Check that a subnet manager serves it.");
    tell_if(value(port_rate) < best(port_rate), Fault,
            fmt::format("the link runs at {} Gb/s, and others at {}", value(port_rate), best(port_rate)),
            advice);
    tell_if(growth(link_downed) > 0, Fault, "the link went down during the run", advice);
    tell_if(value(link_downed) >= 5, Note,
            "the link has gone down 5 times or more since its counters were reset", advice);
    const double errors = growth(symbol_errors) + growth(receive_errors);
    tell_if(errors > 0, errors > seconds_ ? Fault : Note,
            fmt::format("the link had {} errors during the run", errors), advice);
  }

 private:
  double value(const char* name) const { return of(part_, name).value_or(0); }
  double growth(const char* name) const { return value(name) - of(earlier_, name).value_or(value(name)); }

  /// How many parts of this kind there are; or with a name, how many of them have that reading.
  std::ptrdiff_t alike(const char* name = nullptr, double wanted = 0) const {
    return std::ranges::count_if(siblings_, [&](const PartHealth& other) {
      return other.kind == part_.kind && (name == nullptr || of(other, name) == wanted);
    });
  }

  double best(const char* name) const {
    double most = 0;
    for (const PartHealth& other : siblings_) {
      most = other.kind == part_.kind ? std::max(most, of(other, name).value_or(0)) : most;
    }
    return most;
  }

  void tell(Severity severity, std::string text, std::string advice) {
    problems_.push_back({severity, std::move(text), std::move(advice), part_.part});
  }

  void tell_if(bool holds, Severity severity, std::string text, std::string advice) {
    if (holds) {
      tell(severity, std::move(text), std::move(advice));
    }
  }

  void memory() {
    const char* replace = "Run NVIDIA's field diagnostics, and have it replaced.";
    tell_if(value(uncorrected_ecc) > 0, Fault,
            counted(static_cast<std::size_t>(value(uncorrected_ecc)), "uncorrectable ECC error"),
            "Reset the GPU and test again; if they return, have it replaced.");
    tell_if(value(remap_failed) > 0, Fault, "a memory row could not be remapped", replace);
    tell_if(value(sram_threshold_exceeded) > 0, Fault, "its SRAM errors are past the threshold", replace);
    tell_if(value(remap_pending) > 0, Fault, "a memory row waits to be remapped", "Reset the GPU.");
    tell_if(value(remapped_correctable) > 10, Note,
            fmt::format("{} rows are remapped for correctable errors", value(remapped_correctable)),
            "Watch it: most such GPUs go on to slow down.");
    tell_if(growth(corrected_ecc) > 0, Note,
            fmt::format("{} ECC errors were corrected during the run", growth(corrected_ecc)), "Watch it.");
  }

  void pcie() {
    const char* advice = "Reseat the GPU, and check its riser and slot.";
    if (of(part_, pcie_width) && value(pcie_width) < value(pcie_possible_width)) {
      tell(Fault,
           fmt::format("the PCIe link runs at x{}, not x{}", value(pcie_width), value(pcie_possible_width)),
           advice);
    } else if (of(part_, pcie_width) && value(pcie_width) < value(pcie_device_width)) {
      tell(Note, fmt::format("the PCIe link runs at x{}, all that its slot has", value(pcie_width)),
           "A wider slot would speed up host copies.");
    }
    // An idle link lowers its speed to save power. After a run, the utilisation may be from before it did.
    const bool busy = value(utilization) >= 50 && earlier_.readings.empty();
    tell_if(busy && of(part_, pcie_generation) && value(pcie_generation) < value(pcie_possible_generation),
            Fault,
            fmt::format("the PCIe link runs at gen {} under load, not {}", value(pcie_generation),
                        value(pcie_possible_generation)),
            advice);
    constexpr double replays_a_minute = 160;
    tell_if(growth(pcie_replays) > replays_a_minute * seconds_ / 60, Fault,
            fmt::format("the PCIe link had {} replays during the run", growth(pcie_replays)), advice);
    tell_if(value(pcie_replays) > 10'000, Note, "the PCIe link has had over 10,000 replays", advice);
  }

  void nvlink() {
    const char* advice =
        "Restart the fabric manager and reset the GPU; if that does not help, have the board checked.";
    // A card without a bridge has all its links down, and so have its siblings.
    const bool is_bridged = best(nvlinks_up) > 0 || growth(nvlinks_up) < 0;
    tell_if(value(nvlinks_up) < value(nvlinks) && is_bridged, Fault,
            fmt::format("only {} of its {} NVLinks are up", value(nvlinks_up), value(nvlinks)), advice);
    tell_if(value(nvlink_recoveries) > 0, growth(nvlink_recoveries) > 0 ? Fault : Note,
            fmt::format("an NVLink had to recover from errors {} the run",
                        growth(nvlink_recoveries) > 0 ? "during" : "before"),
            advice);
    tell_if(growth(nvlink_crc_errors) > 100 * seconds_, Fault,
            fmt::format("its NVLinks had {} CRC errors during the run", growth(nvlink_crc_errors)), advice);
  }

  void clocks() {
    const std::vector<std::string> reasons =
        sb::throttle_reasons(static_cast<std::uint64_t>(value(reading::throttle_reasons)));
    tell_if(has_slowdown(reasons), Fault, "it is throttled: " + join(reasons, ", "),
            "Check its cooling and its power supply.");
    tell_if(
        value(power_limit) < value(default_power_limit), Note,
        fmt::format("its power limit is set to {} W, not {}", value(power_limit), value(default_power_limit)),
        "nvidia-smi -pl restores it.");
  }

  void unread() {
    std::vector<std::string> missing;
    for (const auto& [name, label] : {std::pair{uncorrected_ecc, "ECC"},
                                      {remap_pending, "row remapping"},
                                      {pcie_width, "PCIe width"},
                                      {pcie_replays, "PCIe replays"},
                                      {nvlinks, "NVLink state"},
                                      {reading::throttle_reasons, "throttle reasons"}}) {
      if (!of(part_, name)) {
        missing.emplace_back(label);
      }
    }
    if (!missing.empty()) {
      problems_.push_back({Note, "the GPU driver does not tell: " + join(missing, ", ")});
    }
  }

  const PartHealth& part_;
  std::span<const PartHealth> siblings_;
  PartHealth earlier_;
  /// Since the earlier readings, and at least a minute, so that a short run is not held to a stricter rate.
  double seconds_;
  std::vector<Problem>& problems_;
};

void add_vanished(std::span<const PartHealth> before, std::span<const PartHealth> now, const char* advice,
                  std::vector<Problem>& problems) {
  for (const PartHealth& part : before) {
    if (std::ranges::find(now, part.part, &PartHealth::part) == now.end()) {
      problems.push_back({Fault, "it vanished during the run", advice, part.part});
    }
  }
}

}  // namespace

std::vector<Problem> judge_health(const Health& now, const std::optional<Health>& earlier) {
  const Health before = earlier.value_or(Health{now.uptime});
  std::vector<Problem> found;
  for (const PartHealth& gpu : now.gpus) {
    Judge(gpu, now.gpus, before.gpus, now.uptime - before.uptime, found).gpu();
  }
  for (const PartHealth& port : now.ports) {
    Judge(port, now.ports, before.ports, now.uptime - before.uptime, found).port();
  }
  add_vanished(before.gpus, now.gpus, "Look for Xid 79 in the kernel log, and reboot the node.", found);
  add_vanished(before.ports, now.ports,
               "Look for the adapter's driver in the kernel log, and reboot the node.", found);
  std::vector<Problem> problems;
  add_new(problems, found);
  return problems;
}

}  // namespace sb
