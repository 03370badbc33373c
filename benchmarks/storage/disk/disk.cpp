#include "benchmarks/storage/disk/disk.hpp"

#include <blkid/blkid.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "benchmarks/storage/disk/disk_job.hpp"
#include "core/error.hpp"
#include "core/regex.hpp"
#include "core/shell_words.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::disk {
namespace {

[[noreturn]] void cannot(std::string_view action, const std::filesystem::path& path) {
  const int error = errno;
  const std::string text = fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(error));
  if (error == ENOENT) {
    throw NoHardware(text);
  }
  throw Unavailable(text);
}

os::FileDescriptor open_direct(const std::filesystem::path& path, int flags) {
  return os::FileDescriptor(open(path.c_str(), flags | O_DIRECT | O_CLOEXEC));
}

/// What the device carries, as a clause; empty if it is blank.
std::string contents(const std::filesystem::path& path) {
  const std::unique_ptr<blkid_struct_probe, decltype(&blkid_free_probe)> probe(
      blkid_new_probe_from_filename(path.c_str()), blkid_free_probe);
  constexpr int nothing_found = 1;
  if (probe) {
    blkid_probe_enable_partitions(probe.get(), 1);
    // A damaged file system may still be someone's data.
    blkid_probe_set_superblocks_flags(probe.get(), BLKID_SUBLKS_TYPE | BLKID_SUBLKS_BADCSUM);
    if (blkid_do_safeprobe(probe.get()) == nothing_found) {
      return "";
    }
    for (const auto& [tag, kind] : {std::pair("TYPE", "data"), {"PTTYPE", "a partition table"}}) {
      if (const char* type = nullptr; blkid_probe_lookup_value(probe.get(), tag, &type, nullptr) == 0) {
        return fmt::format("it carries {} of type {}", kind, type);
      }
    }
  }
  return "it cannot be shown to be blank";
}

/// Opens `disk.file` for writing, or says why not.
std::string open_for_writing(Disk& disk, const std::filesystem::path& path, Access access) {
  if (os::read_attribute(disk.sysfs / "ro") == "1") {
    return "it is read-only";
  }
  // The kernel refuses O_EXCL while the device, or a part of it, is mounted, swap, or held by RAID or LVM.
  os::FileDescriptor file = open_direct(path, O_RDWR | O_EXCL);
  if (file.get() < 0 && errno == EBUSY) {
    if (access != Access::Overwrite) {
      return "it is mounted or held";
    }
    file = open_direct(path, O_RDWR);
  }
  if (file.get() < 0) {
    cannot("write to", path);
  }
  std::string refusal = access == Access::Overwrite ? "" : contents(path);
  if (refusal.empty()) {
    disk.file = std::move(file);
  }
  return refusal;
}

std::int64_t whole_blocks(std::int64_t bytes) {
  return bytes / sequential_block_bytes * sequential_block_bytes;
}

/// /var/tmp gives var_tmp.
std::string metric_name(const std::filesystem::path& folder) {
  std::vector<std::string> steps = split(folder.lexically_normal().string(), '/');
  std::erase_if(steps, [](const std::string& step) { return step.empty() || step == "." || step == ".."; });
  return steps.empty() ? "scratch" : join(steps, "_");
}

}  // namespace

Disk open_device(const std::filesystem::path& path, Access access) {
  struct stat status{};
  if (stat(path.c_str(), &status) < 0) {
    cannot("find", path);
  }
  if (!S_ISBLK(status.st_mode)) {
    throw Unavailable(fmt::format("{} is no block device; a folder belongs in 'directories'", path.string()));
  }
  Disk disk{.name = path.filename(),
            .part = "disk " + path.string(),
            .file = open_direct(path, O_RDONLY),
            .sysfs = fmt::format("/sys/dev/block/{}:{}", major(status.st_rdev), minor(status.st_rdev))};
  if (disk.file.get() < 0 || ioctl(disk.file.get(), BLKGETSIZE64, &disk.bytes) < 0) {
    cannot("read", path);
  }
  disk.bytes = whole_blocks(disk.bytes);
  if (disk.bytes == 0) {
    throw Unavailable(fmt::format("{} is smaller than one request", path.string()));
  }
  if (const auto serial = os::read_attribute(disk.sysfs / "device/serial")) {
    disk.part += fmt::format(" (serial {})", *serial);
  }
  if (access != Access::Read) {
    disk.write_refusal = open_for_writing(disk, path, access);
  }
  return disk;
}

Disk open_scratch_file(const std::filesystem::path& folder, std::int64_t bytes) {
  struct statfs system{};
  if (statfs(folder.c_str(), &system) < 0) {
    cannot("find", folder);
  }
  if (system.f_type == TMPFS_MAGIC || std::cmp_equal(system.f_type, RAMFS_MAGIC)) {
    throw NoHardware(fmt::format("{} is in memory, and not on a disk", folder.string()));
  }
  if (const double free = std::filesystem::space(folder).available; bytes > 0.9 * free) {
    throw Unavailable(fmt::format("a scratch file of {:.1f} GiB would fill {}, which has {:.1f} GiB free",
                                  bytes / 0x1p30, folder.string(), free / 0x1p30));
  }
  std::string name = folder / "sb-scratch-XXXXXX";
  Disk disk{.name = metric_name(folder),
            .part = "the disk under " + folder.string(),
            .file = os::FileDescriptor(mkostemp(name.data(), O_CLOEXEC)),
            .bytes = whole_blocks(bytes)};
  if (disk.file.get() < 0) {
    cannot("make a file in", folder);
  }
  unlink(name.c_str());
  if (fcntl(disk.file.get(), F_SETFL, O_DIRECT) < 0) {
    cannot("use direct I/O in", folder);
  }
  if (fallocate(disk.file.get(), 0, 0, disk.bytes) < 0 && ftruncate(disk.file.get(), disk.bytes) < 0) {
    cannot("make a file in", folder);
  }
  return disk;
}

std::vector<std::string> readable_nvme_disks(const std::filesystem::path& root) {
  // Names such as nvme0c0n1 are paths to a namespace, and have no device file.
  const Regex namespace_name(R"(^nvme\d+n\d+$)");
  std::vector<std::string> devices;
  std::error_code no_such_folder;
  for (const auto& entry : std::filesystem::directory_iterator(root / "sys/block", no_such_folder)) {
    if (namespace_name.search(entry.path().filename().string())) {
      devices.push_back(root / "dev" / entry.path().filename());
    }
  }
  if (devices.empty()) {
    throw NoHardware("there is no NVMe disk; name other disks in 'block_devices' or 'directories'");
  }
  if (std::ranges::none_of(devices,
                           [](const std::string& device) { return access(device.c_str(), R_OK) == 0; })) {
    throw NoHardware("no NVMe disk is open to this user; 'directories' needs no privileges");
  }
  std::ranges::sort(devices);
  return devices;
}

std::optional<std::int64_t> write_count(const Disk& device) {
  const std::vector<std::string> totals = split_words(os::read_attribute(device.sysfs / "stat").value_or(""));
  const std::vector<std::string> in_flight =
      split_words(os::read_attribute(device.sysfs / "inflight").value_or(""));
  constexpr std::size_t reads = 0;
  constexpr std::size_t writes = 4;
  constexpr std::size_t discards = 11;
  // A device that has counted none of our reads keeps no statistics.
  if (totals.size() <= writes || totals[reads] == "0" || in_flight.empty() || in_flight.back() != "0") {
    return std::nullopt;
  }
  return parse_integer(totals[writes]) + (totals.size() > discards ? parse_integer(totals[discards]) : 0);
}

}  // namespace sb::disk
