#include "os/mapped_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <limits>
#include <new>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::os {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

std::int64_t meminfo_bytes(const std::filesystem::path& root, std::string_view label) {
  for (const std::string& line : split(read_attribute(root / "proc/meminfo").value_or(""), '\n')) {
    if (line.starts_with(label)) {
      return std::stoll(line.substr(label.size())) * 1024;
    }
  }
  return no_limit;
}

/// The least limit of a control group and of those above it.
std::int64_t group_limit(const std::filesystem::path& mount, std::filesystem::path group, const char* file) {
  std::int64_t limit = no_limit;
  for (;; group = group.parent_path()) {
    if (const auto text = read_attribute(mount / group / file); text && *text != "max") {
      limit = std::min(limit, parse_integer(*text));
    }
    if (group.empty()) {
      return limit;
    }
  }
}

}  // namespace

MappedMemory::MappedMemory(std::size_t bytes)
    : data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), bytes_(bytes) {
  if (data_ == MAP_FAILED) {
    throw std::bad_alloc();
  }
  madvise(data_, bytes_, MADV_HUGEPAGE);
}

MappedMemory::~MappedMemory() {
  munmap(data_, bytes_);
}

std::int64_t memory_limit_bytes(const std::filesystem::path& root) {
  std::int64_t limit = meminfo_bytes(root, "MemTotal:");
  for (const std::string& line : split(read_attribute(root / "proc/self/cgroup").value_or(""), '\n')) {
    const std::string group = line.substr(line.find('/') + 1);
    if (line.starts_with("0::")) {
      limit = std::min(limit, group_limit(root / "sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      limit = std::min(limit, group_limit(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return limit;
}

void require_free_memory(std::int64_t bytes) {
  if (const std::int64_t free = std::min(memory_limit_bytes(), meminfo_bytes("/", "MemAvailable:"));
      bytes > free) {
    throw Unavailable(
        fmt::format("it needs {:.1f} GiB of memory, and {:.1f} GiB are free", bytes / 0x1p30, free / 0x1p30));
  }
}

}  // namespace sb::os
