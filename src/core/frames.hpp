#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// Messages between sb and the relay share mpirun's streams with whatever MPI and login scripts print,
// so each is a marked line.
namespace sb {

inline constexpr Seconds heartbeat_interval{1};

/// Printed in place of starting, with the reason behind it, by a host that has no sb or the wrong one.
inline constexpr std::string_view refusal_mark = "@sb-refused ";
/// Printed by an agent that was only asked whether it can start.
inline constexpr std::string_view ready_mark = "@sb-ready";
/// In place of a packet: to a host it means "end", and from a host "ended".
inline constexpr std::string_view farewell = "farewell";

/// Hosts with a login of their own are known to mpirun as this with a number. The variable with the same
/// number holds the command that sb-ssh is to reach them with.
inline constexpr std::string_view host_alias = "sb-host-";
inline constexpr std::string_view remote_shell_variable = "SB_REMOTE_SHELL_";
/// Unless it is empty, sb-ssh gives each command to this line of shell, as one more word.
inline constexpr std::string_view container_variable = "SB_REMOTE_SHELL_CONTAINER";

/// Stands for the host in the relay's own signs of life.
inline constexpr int relay_itself = -1;

struct Frame {
  /// Among the hosts of this mpirun.
  int host = 0;
  std::string_view message;
};

std::string to_line(const Frame& frame);
/// Empty for a line that is not ours.
std::optional<Frame> parse_frame(std::string_view line);

}  // namespace sb
