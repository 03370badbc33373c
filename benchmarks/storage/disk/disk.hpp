#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/file_descriptor.hpp"

namespace sb::disk {

/// A block device or a scratch file, open for direct I/O.
struct Disk {
  /// What its metrics start with.
  std::string name;
  /// What a finding calls it.
  std::string part;
  os::FileDescriptor file;
  /// Whole sequential blocks.
  std::int64_t bytes = 0;
  /// A block device's folder in sysfs; empty for a scratch file.
  std::filesystem::path sysfs;
  /// Why it is open for reading only although writing was wanted; empty otherwise.
  std::string write_refusal;

  bool is_scratch() const { return sysfs.empty(); }
};

enum class Access { Read, WriteIfUnused, Overwrite };

// These throw NoHardware or Unavailable.
/// While it is open for writing, it cannot be mounted or claimed.
Disk open_device(const std::filesystem::path& path, Access access);
/// The file has no name, so it is gone however the process ends.
Disk open_scratch_file(const std::filesystem::path& folder, std::int64_t bytes);

/// The NVMe namespaces that this user may read. `root` holds sys/ and dev/. Throws NoHardware if there is
/// none.
std::vector<std::string> readable_nvme_disks(const std::filesystem::path& root = "/");

/// A number that changes whenever this host writes to the device; unset while that cannot be told.
std::optional<std::int64_t> write_count(const Disk& device);

}  // namespace sb::disk
