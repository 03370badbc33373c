#include "benchmarks/storage/mlperf/data_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <isa-l/crc.h>
#include <unistd.h>

#include <array>

#include "benchmarks/storage/io_error.hpp"
#include "core/random_fill.hpp"
#include "os/environment.hpp"

namespace sb::mlperf {
namespace {

constexpr std::size_t write_bytes = 1 << 20;

template <class Number>
Number succeeded(Number result, const char* action, const std::filesystem::path& path) {
  if (const int error = errno; result < 0) {
    throw_io_error(error, fmt::format("cannot {} {}", action, path.string()));
  }
  return result;
}

os::FileDescriptor open_to_read(const std::filesystem::path& path) {
  return os::FileDescriptor(succeeded(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open", path));
}

/// One of its functions lacks the const.
unsigned char* for_isal(std::string_view bytes) {
  return reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
}

}  // namespace

std::uint32_t crc32(std::uint32_t so_far, std::string_view bytes) {
  return crc32_gzip_refl(so_far, for_isal(bytes), bytes.size());
}

std::uint32_t crc32c(std::uint32_t so_far, std::string_view bytes) {
  return ~crc32_iscsi(for_isal(bytes), static_cast<int>(bytes.size()), ~so_far);
}

std::string little_endian(std::uint64_t number, std::size_t bytes) {
  std::string text;
  for (; text.size() < bytes; number >>= 8) {
    text += static_cast<char>(number);
  }
  return text;
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << 8 * i;
  }
  return number;
}

NewFile::NewFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() /
             fmt::format(".{}.{}.{}.part", path_.filename().string(), os::hostname(), gettid())) {
  std::error_code shows_in_open;
  std::filesystem::create_directories(path_.parent_path(), shows_in_open);
  file_ = os::FileDescriptor(
      succeeded(open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), "write", path_));
}

NewFile::~NewFile() {
  unlink(draft_.c_str());
}

void NewFile::append(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= write_bytes) {
    flush();
  }
}

std::uint32_t NewFile::append_random(std::size_t bytes, std::uint64_t seed, Checksum checksum,
                                     std::uint32_t so_far) {
  std::array<std::uint64_t, 2048> words;
  for (std::size_t done = 0; done < bytes; done += sizeof words) {
    fill_random(words, seed, done / sizeof(std::uint64_t));
    const std::string_view piece(reinterpret_cast<const char*>(words.data()),
                                 std::min(sizeof words, bytes - done));
    so_far = checksum(so_far, piece);
    append(piece);
  }
  return so_far;
}

void NewFile::overwrite(std::size_t offset, std::string_view bytes) {
  flush();
  write_at(offset, bytes);
}

void NewFile::finish() {
  flush();
  succeeded(fdatasync(file_.get()), "flush", path_);
  if (!std::filesystem::exists(path_)) {
    succeeded(rename(draft_.c_str(), path_.c_str()), "write", path_);
  }
}

void NewFile::flush() {
  write_at(written_, pending_);
  written_ += pending_.size();
  pending_.clear();
}

void NewFile::write_at(std::size_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    done +=
        succeeded(pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done)),
                  "write", path_);
  }
}

FileReader::FileReader(std::size_t transfer_bytes, std::function<void(std::span<char>)> inspect)
    : buffer_(transfer_bytes), inspect_(std::move(inspect)) {}

void FileReader::open(std::filesystem::path path) {
  path_ = std::move(path);
  file_ = open_to_read(path_);
  unread_ = {};
}

bool FileReader::at_end() {
  if (unread_.empty()) {
    unread_ = std::string_view(buffer_.data(),
                               succeeded(read(file_.get(), buffer_.data(), buffer_.size()), "read", path_));
    bytes_read_ += std::ssize(unread_);
    inspect_({buffer_.data(), unread_.size()});
  }
  return unread_.empty();
}

std::string_view FileReader::take_some(std::size_t most) {
  if (at_end()) {
    fail("ends too early");
  }
  const std::string_view piece = unread_.substr(0, most);
  unread_.remove_prefix(piece.size());
  return piece;
}

std::string FileReader::take(std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) {
    text += take_some(bytes - text.size());
  }
  return text;
}

std::uint32_t FileReader::checksum_of_next(std::uint64_t bytes, Checksum checksum) {
  std::uint32_t sum = 0;
  while (bytes > 0) {
    const std::string_view piece = take_some(bytes);
    sum = checksum(sum, piece);
    bytes -= piece.size();
  }
  return sum;
}

void FileReader::fail(std::string_view cause) const {
  throw WrongData(fmt::format("gave wrong data: {} {}", path_.string(), cause));
}

void evict(const std::filesystem::path& path) {
  const os::FileDescriptor file = open_to_read(path);
  // Pages that another program wrote and did not flush would stay.
  sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT);
  posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace sb::mlperf
