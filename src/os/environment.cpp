#include "os/environment.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <string_view>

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

std::string hostname() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

}  // namespace sb::os
