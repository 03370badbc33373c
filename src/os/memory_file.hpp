#pragma once

#include <string>
#include <string_view>

#include "os/file_descriptor.hpp"

namespace sb::os {

/// A file with no name, which never reaches a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {});

  int descriptor() const { return file_.get(); }
  std::string content() const;
  /// Each reader has a position of its own.
  FileDescriptor open_anew() const;

 private:
  std::string path() const;

  FileDescriptor file_;
};

}  // namespace sb::os
