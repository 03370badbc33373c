#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Files under /sys and /proc. What is not there is empty.
namespace sb::sysfs {

/// Sorted.
std::vector<std::filesystem::path> children(const std::filesystem::path& folder);
std::string text(const std::filesystem::path& file);
/// The number that it starts with, as in "4: ACTIVE" or "400 Gb/sec".
std::optional<double> number(const std::filesystem::path& file);
/// Lines of `name: value`, or with another separator. The first of a name counts.
std::map<std::string, std::string> fields(const std::filesystem::path& file, char separator = ':');
/// The last part of what a link points to.
std::string link_name(const std::filesystem::path& link);

}  // namespace sb::sysfs
