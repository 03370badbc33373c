#include "config/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace sb {
namespace {

/// A host's name becomes a folder and a word on ssh's command line.
bool is_host_name(std::string_view name) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return is_plain(name.front()) && std::ranges::all_of(name, [&](char letter) {
           return is_plain(letter) || letter == '.' || letter == '-';
         });
}

}  // namespace

std::vector<std::string> parse_host_list(std::string_view list) {
  const Location origin{"--host-list"};
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const std::string& item : split(list, ',')) {
    const std::string name(trim(item));
    if (name.empty()) {
      continue;
    }
    if (!is_host_name(name)) {
      throw InputError(origin, fmt::format("'{}' is no host name", name));
    }
    if (!seen.insert(name).second) {
      throw InputError(origin, fmt::format("'{}' is listed twice", name));
    }
    hosts.push_back(name);
  }
  if (hosts.empty()) {
    throw InputError(origin, "names no host");
  }
  const bool only_here = hosts.size() == 1 && (hosts.front() == "localhost" || hosts.front() == "127.0.0.1");
  return only_here ? std::vector<std::string>{} : hosts;
}

}  // namespace sb
