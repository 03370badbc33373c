#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "os/file_descriptor.hpp"

// Files that are read or written once, from front to back. Errors are thrown as by `throw_io_error`.
namespace sb::mlperf {

/// A file does not hold what its checksums vouch for.
class WrongData : public Fault {
 public:
  using Fault::Fault;
};

/// Extends a checksum that starts at 0.
using Checksum = std::uint32_t (*)(std::uint32_t so_far, std::string_view bytes);
std::uint32_t crc32(std::uint32_t so_far, std::string_view bytes);
std::uint32_t crc32c(std::uint32_t so_far, std::string_view bytes);

std::string little_endian(std::uint64_t number, std::size_t bytes);
std::uint64_t from_little_endian(std::string_view bytes);

/// It gets its name only when it is whole and flushed, and never replaces a file.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  std::size_t size() const { return written_ + pending_.size(); }
  void append(std::string_view bytes);
  /// Appends bytes of the random sequence `seed`, and gives the checksum `so_far` extended by them.
  std::uint32_t append_random(std::size_t bytes, std::uint64_t seed, Checksum checksum, std::uint32_t so_far);
  void overwrite(std::size_t offset, std::string_view bytes);
  void finish();

 private:
  void flush();
  void write_at(std::size_t offset, std::string_view bytes);

  std::filesystem::path path_;
  std::filesystem::path draft_;
  os::FileDescriptor file_;
  std::size_t written_ = 0;
  std::string pending_;
};

/// Reads one file after another through a buffer that stays in the CPU's cache.
class FileReader {
 public:
  /// `inspect` sees each buffer as it arrives.
  FileReader(std::size_t transfer_bytes, std::function<void(std::span<char>)> inspect);

  void open(std::filesystem::path path);
  const std::filesystem::path& path() const { return path_; }
  std::int64_t bytes_read() const { return bytes_read_; }
  bool at_end();

  // These throw WrongData at the end of the file.
  std::string take(std::size_t bytes);
  std::uint32_t checksum_of_next(std::uint64_t bytes, Checksum checksum);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view take_some(std::size_t most);

  std::vector<char> buffer_;
  std::function<void(std::span<char>)> inspect_;
  std::filesystem::path path_;
  os::FileDescriptor file_;
  std::string_view unread_;
  std::int64_t bytes_read_ = 0;
};

/// Drops a file from this host's page cache, which needs no privileges.
void evict(const std::filesystem::path& path);

}  // namespace sb::mlperf
