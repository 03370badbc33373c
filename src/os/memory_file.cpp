#include "os/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "os/files.hpp"

namespace sb::os {

MemoryFile::MemoryFile(std::string_view content)
    : file_(checked(memfd_create("sb", MFD_CLOEXEC), "cannot make a file in memory")) {
  write_all(file_, content, "a file in memory");
}

std::string MemoryFile::content() const {
  return read_file(path(), std::string::npos);
}

FileDescriptor MemoryFile::open_anew() const {
  return FileDescriptor(checked(open(path().c_str(), O_RDONLY | O_CLOEXEC), "cannot read a file in memory"));
}

std::string MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(file_.get());
}

}  // namespace sb::os
