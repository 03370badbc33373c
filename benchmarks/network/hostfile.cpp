#include "benchmarks/network/hostfile.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text.hpp"
#include "os/files.hpp"

namespace sb::network {

std::vector<ListedHost> read_hostfile(const std::string& path) {
  constexpr std::size_t size_limit = 1 << 20;
  constexpr std::size_t longest_name = 253;
  std::vector<ListedHost> hosts;
  std::set<std::string> seen;
  Location location{path};
  for (const std::string& line : os::read_lines(path, size_limit)) {
    ++location.line;
    const std::string name(trim(line).substr(0, trim(line).find_first_of(" \t#")));
    if (printable(name) != name || name.size() > longest_name || name.find('/') != std::string::npos) {
      throw InputError(location, "this is no host name or address");
    }
    if (!name.empty() && !seen.insert(name).second) {
      throw InputError(location, fmt::format("'{}' is listed twice", name));
    }
    if (!name.empty()) {
      hosts.push_back({name, location});
    }
  }
  if (hosts.empty()) {
    throw InputError({path}, "it lists no host");
  }
  return hosts;
}

}  // namespace sb::network
