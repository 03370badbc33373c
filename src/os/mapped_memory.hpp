#pragma once

#include <cstddef>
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

}  // namespace sb::os
