#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb::os {
namespace {

FileDescriptor open_for_writing(const std::filesystem::path& path, int flags) {
  if (path.has_parent_path()) {
    std::filesystem::create_directories(path.parent_path());
  }
  return FileDescriptor(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666),
                                "cannot write " + path.string()));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t size_limit) {
  std::string content;
  try {
    const FileDescriptor file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot be opened"));
    std::array<char, 1 << 16> buffer;
    while (const std::size_t count =
               checked(read(file.get(), buffer.data(), buffer.size()), "cannot be read")) {
      content.append(buffer.data(), count);
      if (content.size() > size_limit) {
        throw InputError({path.string()},
                         fmt::format("is larger than the limit of {} MiB", size_limit / 0x1p20));
      }
    }
  } catch (const std::system_error& error) {
    throw InputError({path.string()}, error.what());
  }
  return content;
}

std::optional<std::string> read_attribute(const std::filesystem::path& path) {
  try {
    return std::string(trim(read_file(path, 1 << 20)));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void write_all(const FileDescriptor& file, std::string_view content, const std::filesystem::path& path) {
  while (!content.empty()) {
    content.remove_prefix(
        checked(write(file.get(), content.data(), content.size()), "cannot write " + path.string()));
  }
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".{}.{}", path.filename().string(), getpid());
  try {
    write_all(open_for_writing(draft, O_TRUNC), content, path);
    std::filesystem::rename(draft, path);
  } catch (const std::system_error&) {
    unlink(draft.c_str());
    throw;
  }
}

FileDescriptor open_for_append(const std::filesystem::path& path) {
  return open_for_writing(path, O_APPEND);
}

void append_to_file(const std::filesystem::path& path, std::string_view content) {
  write_all(open_for_append(path), content, path);
}

}  // namespace sb::os
