#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/hosts.hpp"
#include "core/time.hpp"

namespace sb {

/// For each host, what went wrong there, or nothing.
using Troubles = std::vector<std::optional<std::string>>;

struct RemoteScript {
  /// One line, since a login shell of the csh kind takes no more within quotes. It runs under `set -e`.
  std::string_view text;
  std::vector<std::string> arguments;
  /// Its standard input, which unlike the arguments no other process can see.
  std::string_view input;
  /// How long it may neither read nor print.
  Seconds patience;
};

/// Runs the script on each host, on many at once, until all have ended or a stop signal comes.
Troubles run_on_hosts(std::span<const Host> hosts, const RemoteScript& script);

}  // namespace sb
