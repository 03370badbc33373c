#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/messages.hpp"
#include "os/file_descriptor.hpp"

namespace sb {

/// What has happened in a run, a line for each message, written before anything else is made of it.
class Journal {
 public:
  /// Begins with `kept`, in place of all that the file held.
  Journal(std::filesystem::path path, std::span<const Envelope> kept);

  /// If the disk is full it throws, and the file still ends with a whole line.
  void append(const Envelope& envelope);

 private:
  std::filesystem::path path_;
  os::FileDescriptor file_;
  off_t size_ = 0;
  Instant last_sync_ = Clock::now();
};

/// A last line that a crash has cut off is left out. Throws InputError for any other damage.
std::vector<Envelope> read_journal(const std::filesystem::path& path, const Plan& plan);

}  // namespace sb
