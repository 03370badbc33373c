#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace sb::os {

/// Pages that nothing has touched yet, so that the first thread to write each one places it. Huge pages are
/// asked for, which makes that first touch quick and the timing steady.
class MappedMemory {
 public:
  /// Throws std::bad_alloc.
  explicit MappedMemory(std::size_t bytes);
  MappedMemory(const MappedMemory&) = delete;
  MappedMemory& operator=(const MappedMemory&) = delete;
  ~MappedMemory();

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  template <class Element>
  std::span<Element> as() const {
    return {static_cast<Element*>(data_), bytes_ / sizeof(Element)};
  }

 private:
  void* data_;
  std::size_t bytes_;
};

/// The machine's memory, or less where a control group limits this process. `root` holds proc/ and sys/.
std::int64_t memory_limit_bytes(const std::filesystem::path& root = "/");

/// Throws Unavailable unless so many bytes can be had now. Asking for more would end in the OOM killer.
void require_free_memory(std::int64_t bytes);

}  // namespace sb::os
