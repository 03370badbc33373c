#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/file_descriptor.hpp"

namespace sb::os {

/// Reads a file that a user named, which may be a pipe. Throws InputError, also past `size_limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t size_limit);

/// The lines of a UTF-8 text file, without a byte-order mark and without blanks at their ends.
std::vector<std::string> read_lines(const std::filesystem::path& path, std::size_t size_limit);

/// The trimmed text of a file under /sys or /proc; empty if it cannot be read.
std::optional<std::string> read_attribute(const std::filesystem::path& path);

/// Readers see the old content or the new, never a part. Missing folders are made. A link, pipe or device
/// is not replaced but written to.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// If there is such a file or folder, renames it to the first free one of NAME.bak1, NAME.bak2 and so on.
void set_aside(const std::filesystem::path& path);

/// Missing folders are made.
FileDescriptor open_for_append(const std::filesystem::path& path);
void append_to_file(const std::filesystem::path& path, std::string_view content);

/// `path` is for the error message.
void write_all(const FileDescriptor& file, std::string_view content, const std::filesystem::path& path);

}  // namespace sb::os
