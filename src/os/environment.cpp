#include "os/environment.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <string_view>

#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::os {

Variables environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t sign = text.find('=');
    variables.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return variables;
}

Variables environment_with_path() {
  Variables variables = environment();
  variables.emplace("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  return variables;
}

std::vector<std::string> own_arguments() {
  const std::vector<std::string> words = split(read_file("/proc/self/cmdline", 1 << 24), '\0');
  return {words.begin() + 1, words.end() - 1};
}

std::string hostname() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace sb::os
