#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "os/file_descriptor.hpp"

namespace sb::os {

/// A file that may be too large to hold in memory. It takes its name only once it is whole.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();

  /// For a library that writes the file itself.
  const std::filesystem::path& draft() const { return draft_; }
  void write(std::string_view text);
  void finish();

 private:
  void flush();

  std::filesystem::path path_;
  std::filesystem::path draft_;
  FileDescriptor file_;
  std::string buffer_;
};

}  // namespace sb::os
