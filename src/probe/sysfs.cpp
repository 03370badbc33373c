#include "probe/sysfs.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::sysfs {

namespace fs = std::filesystem;

std::vector<fs::path> children(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> paths(fs::directory_iterator(folder, absent), fs::directory_iterator{});
  std::ranges::sort(paths);
  return paths;
}

std::string text(const fs::path& file) {
  return os::read_attribute(file).value_or("");
}

std::optional<double> number(const fs::path& file) {
  const std::string content = text(file);
  double value = 0;
  const bool read = std::from_chars(content.data(), content.data() + content.size(), value).ec == std::errc{};
  return read ? std::optional(value) : std::nullopt;
}

std::map<std::string, std::string> fields(const fs::path& file, char separator) {
  std::map<std::string, std::string> values;
  for (const std::string& line : split(text(file), '\n')) {
    if (const std::size_t at = line.find(separator); at != std::string::npos) {
      values.emplace(trim(line.substr(0, at)), trim(line.substr(at + 1)));
    }
  }
  return values;
}

std::string link_name(const fs::path& link) {
  std::error_code absent;
  return fs::read_symlink(link, absent).filename();
}

}  // namespace sb::sysfs
