#include "os/mapped_memory.hpp"

#include <sys/mman.h>

#include <new>

namespace sb::os {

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

}  // namespace sb::os
