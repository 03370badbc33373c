#include "probe/xids.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/regex.hpp"
#include "core/text.hpp"
#include "os/file_descriptor.hpp"

namespace sb {
namespace {

struct XidClass {
  const char* codes;
  Severity severity;
  const char* meaning;
  const char* advice;
};

constexpr const char* replace = "Drain the node and reset the GPU; if it returns, have the GPU replaced.";

// After the actions in NVIDIA's Xid catalogue. Codes that are not listed are mentioned as unknown.
constexpr std::array classes = {
    XidClass{"79", Severity::Fault, "it fell off the bus",
             "Reboot the node, and check the GPU's seating and power."},
    XidClass{"48,95,140,171-172", Severity::Fault, "an uncorrectable memory error", replace},
    XidClass{"64", Severity::Fault, "a memory row could not be remapped", replace},
    XidClass{"74", Severity::Fault, "an NVLink error", replace},
    XidClass{"54", Severity::Fault, "its auxiliary power is not connected", "Check its power cables."},
    XidClass{"46,62,109-110,119-120,136,143,151,155-156,158", Severity::Fault, "it stopped working",
             "Reset the GPU and test again."},
    XidClass{"144-150,154", Severity::Unverified, "an error whose weight depends on its text",
             "Read that line in the kernel log."},
    XidClass{"45,63,92-94,121,137,157,160-161", Severity::Note, "an error that was contained", "Watch it."},
    XidClass{"8,11,13,25,31-32,39-41,43-44,68-69,80", Severity::Note, "a program's own error",
             "Suspect the GPU only if it recurs across programs."},
};

XidClass class_of(int code) {
  const auto* const found = std::ranges::find_if(classes, [&](const XidClass& each) {
    return std::ranges::count(parse_index_list(each.codes), code) > 0;
  });
  return found != classes.end()
             ? *found
             : XidClass{"", Severity::Note, "not known to sb", "Look it up in NVIDIA's Xid catalogue."};
}

}  // namespace

std::optional<std::vector<Xid>> read_xids(const std::filesystem::path& kernel_log) {
  const os::FileDescriptor log(open(kernel_log.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string text;
  std::array<char, 8192> record;
  // The device gives a record a read, and EPIPE once for those that were overwritten meanwhile.
  for (ssize_t count = 0; (count = read(log.get(), record.data(), record.size())) != 0;) {
    if (count > 0) {
      text.append(record.data(), count);
    } else if (errno != EPIPE) {
      break;
    }
  }
  // Containers put /dev/null in its place, and a real log is never empty.
  if (text.empty()) {
    return std::nullopt;
  }
  const Regex pattern(
      R"(^\d+,\d+,(\d+),[^;]*;NVRM: Xid \((?:PCI:)?([0-9a-f]+:[0-9a-f]+:[0-9a-f]+)[^)]*\): (\d{1,4}))");
  std::vector<Xid> xids;
  for (const std::string& line : split(text, '\n')) {
    if (const auto groups =
            line.find("NVRM: Xid") != std::string::npos ? pattern.search(line) : std::nullopt) {
      xids.push_back({static_cast<int>(parse_real((*groups)[3])), std::string((*groups)[2]),
                      parse_real((*groups)[1]) / 1e6});
    }
  }
  return xids;
}

std::vector<Problem> judge_xids(std::span<const Xid> xids, double since, std::span<const Gpu> gpus,
                                std::span<const Gpu> others) {
  std::vector<Problem> problems;
  for (const Xid& xid : xids) {
    const auto is_its = [&](const Gpu& gpu) { return gpu.pci_id.starts_with(xid.pci_id); };
    const auto gpu = std::ranges::find_if(gpus, is_its);
    if (xid.uptime > since && (gpu != gpus.end() || std::ranges::none_of(others, is_its))) {
      const XidClass kind = class_of(xid.code);
      const Problem problem{kind.severity, fmt::format("Xid {}: {}", xid.code, kind.meaning), kind.advice,
                            gpu != gpus.end() ? describe(*gpu) : fmt::format("GPU at {}.0", xid.pci_id)};
      add_new(problems, {problem});
    }
  }
  return problems;
}

}  // namespace sb
