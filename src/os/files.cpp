#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/output_file.hpp"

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

std::vector<std::string> read_lines(const std::filesystem::path& path, std::size_t size_limit) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = read_file(path, size_limit);
  if (text.find('\0') != std::string::npos) {
    throw InputError({path.string()}, "is UTF-16 or no text at all; save it as UTF-8");
  }
  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  // A CR that no LF follows ends a line too.
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    const std::size_t next = text.find_first_not_of('\r', at);
    const bool before_line_feed = next != std::string::npos && text[next] == '\n';
    const std::size_t end = std::min(next, text.size());
    std::ranges::fill(std::span(text).subspan(at, end - at), before_line_feed ? ' ' : '\n');
  }
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(" \t") + 1);
  }
  return lines;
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
  std::error_code unreadable;
  if (const auto status = std::filesystem::symlink_status(path, unreadable);
      exists(status) && !is_regular_file(status)) {
    write_all(open_for_writing(path, O_TRUNC), content, path);
    return;
  }
  OutputFile file(path);
  file.write(content);
  file.finish();
}

void set_aside(const std::filesystem::path& path) {
  for (int number = 1; std::filesystem::exists(path); ++number) {
    if (const std::string backup = fmt::format("{}.bak{}", path.string(), number);
        !std::filesystem::exists(backup)) {
      std::filesystem::rename(path, backup);
    }
  }
}

FileDescriptor open_for_append(const std::filesystem::path& path) {
  return open_for_writing(path, O_APPEND);
}

void append_to_file(const std::filesystem::path& path, std::string_view content) {
  write_all(open_for_append(path), content, path);
}

}  // namespace sb::os
