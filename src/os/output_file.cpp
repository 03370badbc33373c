#include "os/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "os/files.hpp"

namespace sb::os {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), getpid())) {
  unlink(draft_.c_str());
  file_ = open_for_append(draft_);
}

OutputFile::~OutputFile() {
  unlink(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
  constexpr std::size_t buffer_bytes = 1 << 18;
  if (buffer_.size() + text.size() <= buffer_bytes) {
    buffer_ += text;
  } else {
    flush();
    write_all(file_, text, path_);
  }
}

void OutputFile::flush() {
  write_all(file_, buffer_, path_);
  buffer_.clear();
}

void OutputFile::finish() {
  flush();
  std::filesystem::rename(draft_, path_);
}

}  // namespace sb::os
